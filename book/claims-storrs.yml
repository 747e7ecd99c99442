# Storrs et al. Their published shares of explainable variance imply the scores 0.139 (untrained,
# raw), 0.174 (trained, raw), 0.183 (untrained, fitted) and 0.277 (trained, fitted). No `size` is
# given, because scores on other subjects and images are not comparable with these.

storrs-alexnet-ceiling:
  figure: "6"
  claim: The explainable rank variance, the mean of the two squared noise ceilings, is 0.16
  published: "0.16"
  measure: the same number from the same data, whose only uncertainty is the random choice of resamples
  kind: value
  range: [0.15, 0.17]
  why: The tolerance is one unit of the last published digit.
  format: .3f
  counted_as: &own AlexNet on the paper's subjects
storrs-alexnet-peak:
  figure: "3"
  claim: AlexNet's raw layers peak at a half to three quarters of its depth
  published: about 50% to 75% of the way to the output
  measure: the best raw layer's number, as a share of AlexNet's eight layers
  kind: value
  range: [0.5, 0.75]
  format: .0%
  counted_as: *own
storrs-alexnet-below-ceiling:
  figure: "3"
  claim: No raw layer of AlexNet reaches the noise ceiling
  published: all layers significantly below
  measure: the lower ceiling minus the best raw layer of each resample
  kind: effect
  counted_as: *own
storrs-alexnet-most-layers:
  figure: "4"
  claim: Reducing and reweighting improves virtually all of AlexNet's layers
  published: virtually all layers
  measure: the share of layers that score higher fitted than raw, with substitute axes
  kind: value
  range: [0.8, 1]
  why: &virtually We read "virtually all" as at least four in five.
  format: .0%
  counted_as: *own
storrs-alexnet-whole:
  figure: 6a
  claim: Fitted as a whole, AlexNet stays below the noise ceiling
  published: significantly below
  measure: the lower ceiling minus the fitted whole network, with substitute axes
  kind: effect
  counted_as: *own

storrs-3-training:
  figure: "3"
  claim: Training improves some raw layers
  published: in 5 of 9 networks, uncorrected
  measure: trained minus untrained in each layer, with intervals widened for the number of layers
  kind: effect
  parts: any
storrs-3-mobilenet:
  figure: "3"
  claim: Only in MobileNet does training improve most layers
  published: 1 of 9 networks
  measure: >-
    the median layer's gain from training in MobileNet, and for each other network 0.03 minus that
    gain, with intervals widened for the number of networks
  kind: effect
  margin: &score_margin 0.03
  why: &score_why >-
    The margin of 0.03 is below the smallest effect on a score that the paper treats as real: that
    of training a raw network, about 0.036.
storrs-3-untrained-flat:
  figure: "3"
  claim: Untrained layers score more alike than trained ones
  published: similar scores across all untrained layers
  measure: the standard deviation over a network's layers, trained minus untrained
  kind: effect
storrs-3-peak:
  figure: "3"
  claim: Trained raw layers peak at a half to three quarters of the network's depth
  published: about 50% to 75% of the way to the output
  measure: the relative depth of the best layer, averaged over networks
  kind: value
  range: [0.5, 0.75]
  format: .0%
storrs-3-decline:
  figure: "3"
  claim: The score declines at the output
  published: a sharp decline in most networks
  measure: the last key layer before the output, minus the output, averaged over networks
  kind: effect
storrs-3-below-ceiling:
  figure: "3"
  claim: No raw layer reaches the noise ceiling
  published: all layers significantly below
  measure: the lower ceiling minus the best trained raw layer of each resample
  kind: effect

storrs-4-most-layers:
  figure: "4"
  claim: Reducing and reweighting improves virtually all layers
  published: virtually all layers of all networks
  measure: the share of a network's layers that score higher fitted than raw, averaged over networks
  kind: value
  range: [0.8, 1]
  why: *virtually
  format: .0%
storrs-4-ceiling:
  figure: "4"
  claim: Some fitted layers are as good as the lower noise ceiling
  published: not significantly below it in 5 of 9 networks
  measure: the lower ceiling minus the best fitted layer of each resample
  kind: alike
  margin: *score_margin
  why: *score_why
storrs-5-within:
  figure: "5"
  claim: Within each network, fitted layers improve with depth
  published: in all 9 networks
  measure: >-
    the layers in a network's deeper half minus the others, with intervals widened for the number of
    networks
  kind: effect

storrs-6b-training:
  figure: 6b
  claim: Training improves whole networks
  published: F = 33.82, p < 0.0001
  measure: trained minus untrained, averaged over raw and fitted
  kind: effect
storrs-6b-fitting:
  figure: 6b
  claim: Fitting improves whole networks
  published: F = 43.69, p < 0.0001
  measure: fitted minus raw, averaged over trained and untrained
  kind: effect
storrs-6b-interaction:
  figure: 6b
  claim: Fitting helps trained networks more than untrained ones
  published: F = 6.51, p = 0.016
  measure: the gain from fitting when trained, minus that when untrained
  kind: effect
storrs-6-share:
  figure: "6"
  claim: Trained, fitted networks explain about half of the explainable variance
  published: 48%
  measure: the same share on the substitute data
  kind: untestable
  why: This is a size, which other subjects, images and distances cannot confirm or refute.
  format: .0%
storrs-6-training-raw:
  figure: "6"
  claim: Training makes raw networks explain more
  published: by 57.5%
  measure: the score of raw networks, trained minus untrained
  kind: effect
storrs-6-fitting-untrained:
  figure: "6"
  claim: Fitting makes untrained networks explain more
  published: by 73.4%
  measure: the score of untrained networks, fitted minus raw
  kind: effect
storrs-6-fitting-trained:
  figure: "6"
  claim: Fitting makes trained networks explain more
  published: by 124%
  measure: the score of trained networks, fitted minus raw
  kind: effect
storrs-6a-ceiling:
  figure: 6a
  claim: Some trained, fitted networks are as good as the lower noise ceiling
  published: 3 of 9 not significantly below it
  measure: the lower ceiling minus the best network of each resample
  kind: alike
  margin: *score_margin
  why: *score_why
storrs-6a-spread:
  figure: 6a
  claim: Fitting shrinks the differences among trained networks
  published: d = 1.49, p = 0.001
  measure: a network's distance from the mean of all, raw minus fitted
  kind: effect
storrs-6a-equivalent:
  figure: 6a
  claim: Once trained and fitted, all networks are equally good
  published: all 36 pairs equivalent
  measure: the difference within each pair, with intervals widened for the number of pairs
  kind: alike
  margin: *score_margin
  why: *score_why
storrs-6a-raw-differ:
  figure: 6a
  claim: Some trained raw networks differ by more than the uncertainty of the noise ceiling
  published: 8 of 36 pairs
  measure: >-
    the size of each pair's difference, minus the paper's margin, with intervals widened for the
    number of pairs
  kind: effect
  parts: any

storrs-7a-reduction:
  figure: 7a
  claim: Reduction to principal components improves networks, even with equal weights
  published: F = 6.39, p = 0.0166
  measure: reduced minus raw, averaged over trained and untrained
  kind: effect
storrs-7a-training:
  figure: 7a
  claim: Training improves networks whose components are not fitted
  published: F = 15.14, p = 0.0005
  measure: trained minus untrained, averaged over raw and reduced
  kind: effect
storrs-7a-interaction:
  figure: 7a
  claim: Reduction helps trained and untrained networks equally
  published: F = 1.09, not significant
  measure: the gain from reduction when trained, minus that when untrained
  kind: alike
  margin: *score_margin
  why: *score_why
storrs-7a-trained:
  figure: 7a
  claim: Reduction improves trained networks
  published: by 25.5%; t(8) = 6.87, p = 0.0001
  measure: the score of trained networks, reduced minus raw
  kind: effect
storrs-7a-untrained:
  figure: 7a
  claim: Reduction improves untrained networks
  published: t(8) = 4.84, p = 0.0013
  measure: the score of untrained networks, reduced minus raw
  kind: effect

storrs-5-depth-raw:
  figure: "5"
  claim: Depth does not predict the score of raw networks
  published: r = -0.07, p = 0.86
  measure: &correlation Pearson's correlation over networks
  kind: alike
  margin: &r_margin 0.4
  why: &r_why The weakest correlation that the paper treats as real is 0.49.
  format: +.2f
storrs-5-depth-fitted:
  figure: "5"
  claim: Depth does not predict the score of fitted networks
  published: r = 0.20, p = 0.61
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
storrs-7b-raw:
  figure: 7b
  claim: Raw networks that score well untrained also do when trained
  published: r = 0.49 (0.16 to 0.96)
  measure: *correlation
  kind: effect
  format: +.2f
storrs-7b-fitted:
  figure: 7b
  claim: After fitting, the untrained score does not predict the trained one
  published: r = 0.07, not significant
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
storrs-8a-accuracy-raw:
  figure: 8a
  claim: The score of raw networks is unrelated to ImageNet accuracy
  published: r = -0.38, not significant
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
storrs-8a-accuracy-fitted:
  figure: 8a
  claim: The score of fitted networks is unrelated to ImageNet accuracy
  published: r = 0.32, not significant
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
storrs-8b-macaque-raw:
  figure: 8b
  claim: The score of raw networks is unrelated to the match to macaque IT
  published: r = -0.47, not significant
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
storrs-8b-macaque-fitted:
  figure: 8b
  claim: The score of fitted networks is unrelated to the match to macaque IT
  published: r = 0.19, not significant
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
storrs-8c-behaviour-raw:
  figure: 8c
  claim: The score of raw networks is unrelated to the match to human behaviour
  published: r = -0.52, not significant
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
storrs-8c-behaviour-fitted:
  figure: 8c
  claim: The score of fitted networks is unrelated to the match to human behaviour
  published: r = 0.57, not significant
  measure: *correlation
  kind: alike
  margin: *r_margin
  why: *r_why
  format: +.2f
