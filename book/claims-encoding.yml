# Yamins et al., on recorded neurons. An untestable claim may already carry the `sign`, `margin` or
# `range` by which it is to be judged once the data are at hand.

yamins-2b-v4-falls:
  figure: 2B
  claim: Decoding from V4 falls as the view varies more
  published: it drops quickly from low to high variation
  kind: effect
  measure: V4's accuracy at the lowest recorded level of variation minus that at the highest, in points
  format: +.1f

yamins-2b-hmax-below-v4:
  figure: 2B
  claim: At high variation, HMAX decodes less well than V4
  published: HMAX is below the 128 V4 sites
  kind: effect
  measure: V4's accuracy minus HMAX's at high variation, in points
  why: A sample of fewer sites than the paper's is at a disadvantage.
  format: +.1f

yamins-2b-hmo-on-recorded-images:
  figure: 2B
  claim: When the view varies, HMO decodes the recorded images better than every control
  published: by a large margin
  kind: effect
  measure: the accuracy of HMO's top layer minus each control's, at the highest recorded level, in points
  format: +.1f

yamins-s6-examples-on-recorded-images:
  figure: S6
  claim: On the recorded images, HMO's lead holds for any number of training examples
  published: the results are robust to the number of examples
  kind: effect
  measure: HMO's accuracy minus that of the best control at each size of training set, in points
  format: +.1f

yamins-2b-it-above-v4:
  figure: 2B
  claim: When the view varies, IT decodes better than V4
  published: IT is far above V4
  kind: untestable
  why: &no_it The claim is about a population of IT sites, and the book's stored results have only one.

yamins-2b-gap-without-translation:
  figure: 2B
  claim: IT's lead over V4 remains when objects are not moved
  published: nearly as large
  kind: untestable
  why: It needs both areas' responses to a set of images in which every object is centred.

yamins-2b-low-variation:
  figure: 2B
  claim: At low variation, V4 and the controls approach IT and human accuracy
  published: they approach it
  kind: untestable
  why: It needs people's accuracy, and both areas' responses to many images at low variation.

yamins-2b-human:
  figure: 2B
  claim: IT and HMO match human accuracy at every level of variation
  published: they match
  kind: untestable
  why: We did not find people's accuracy on the paper's images in public.

yamins-3-half-the-variance:
  figure: 3C
  claim: HMO's top layer explains about half the explainable variance of the median IT site
  published: 48.5 ± 1.3%
  kind: untestable
  measure: the score of HMO's top layer
  why: *no_it
  format: .3g

yamins-3-layers-rise:
  figure: 3C
  claim: Each successive layer of HMO predicts IT better
  published: 4%, 21%, 36% and 48.5%
  kind: untestable
  measure: each layer's score minus that of the layer below
  why: *no_it
  format: +.3g

yamins-3-top-above-controls:
  figure: 3C
  claim: HMO's top layer predicts IT better than every control
  published: 48.5% against at most 26%
  kind: untestable
  measure: the score of HMO's top layer minus each control's
  why: *no_it
  format: +.3g

yamins-3-networks-above-controls:
  figure: 3C
  claim: A network optimised for recognition predicts IT better than every control
  published: 48.5% for HMO, against at most 26%
  kind: untestable
  measure: the score of each network's best layer minus that of the best control
  why: *no_it
  format: +.3g
  counted_as: &imagenet with ImageNet networks in place of HMO

yamins-3-hmax-above-simpler:
  figure: 3C
  claim: HMAX predicts IT better than the V1-like model and SIFT
  published: 25%, against 16% for the V1-like model
  kind: untestable
  measure: HMAX's score minus each of theirs
  why: *no_it
  format: +.3g

yamins-3-hmax-like-v2:
  figure: 3C
  claim: HMAX and the V2-like model predict IT alike
  published: 25% and 26%, not significantly different
  kind: untestable
  measure: HMAX's score minus the V2-like model's
  why: *no_it
  margin: 4.5  # half of HMAX's lead over the V1-like model, which the paper treats as real
  format: +.3g

yamins-3-category-above-chance:
  figure: 3C
  claim: Knowing the category predicts IT above chance
  published: 15% explained
  kind: untestable
  measure: the category observer's held-out r
  why: *no_it
  format: +.2f

yamins-3-category-below-hmo:
  figure: 3C
  claim: Knowing the category predicts IT less well than HMO's top layer does
  published: 15% against 48.5%
  kind: untestable
  measure: the score of HMO's top layer minus the category observer's
  why: *no_it
  format: +.3g

yamins-3-variables-below-hmo:
  figure: 3C
  claim: Knowing every variable of the image predicts IT less well than HMO's top layer does
  published: significantly less well
  kind: untestable
  measure: the score of HMO's top layer minus the all-variables observer's
  why: It needs a population of IT sites and each image's size, position and pose. The book's stored results have neither.
  format: +.3g

yamins-4-new-images:
  figure: 4B
  claim: For new images, HMO's top layer predicts IT's RDM better than every control
  published: HMO is highest
  kind: untestable
  measure: &rdm_lead the RDM similarity of HMO's top layer minus each control's
  why: *no_it
  format: +.2f

yamins-4-new-objects:
  figure: 4B
  claim: For new objects, HMO's top layer predicts IT's RDM better than every control
  published: HMO is highest
  kind: untestable
  measure: *rdm_lead
  why: *no_it
  format: +.2f

yamins-4-new-categories:
  figure: 4B
  claim: For new categories, HMO's top layer predicts IT's RDM better than every control
  published: HMO is highest
  kind: untestable
  measure: *rdm_lead
  why: It needs a population of IT sites and images of many categories. The book's stored results have neither.
  format: +.2f

yamins-4-near-ceiling:
  figure: 4B
  claim: The IT RDM that HMO's top layer predicts is close to the noise ceiling
  published: close to it
  kind: untestable
  measure: the RDM similarity of HMO's top layer as a share of the ceiling, for new images
  why: *no_it
  format: .0%

yamins-5-middle-layer:
  figure: 5C
  claim: An intermediate layer of HMO predicts V4 better than the first and the top
  published: 8%, 48%, 51.7% and 33% for the four layers
  kind: effect
  measure: the median site's score under layer 3, the paper's best, minus that under each end
  format: +.3g

yamins-5-above-controls:
  figure: 5C
  claim: HMO's third layer predicts V4 better than every control
  published: 51.7% against at most 34.1%
  kind: effect
  measure: the median site's score under layer 3 minus that under each control
  format: +.3g

yamins-5-networks-middle-layer:
  figure: 5C
  claim: In networks optimised for recognition, an intermediate layer predicts V4 better than the first and the top
  published: layer 3 of HMO's 4
  kind: effect
  measure: the median site's r under the layer halfway up minus that under each end, for each network and V4 recording
  format: +.2f
  counted_as: *imagenet

yamins-5-less-categorical:
  figure: 5C
  claim: The category explains less of V4 than of IT
  published: 8% against 15%
  kind: untestable
  measure: the category observer's score on V4 alone
  why: *no_it
  format: .3g
