yamins-1a-correlation:
  figure: 1A
  claim: Performance correlates with IT predictivity in all three searches
  published: r = 0.55 in random draws, 0.78 when optimised for performance, and 0.80 when optimised for IT
  kind: untestable
  measure: Pearson's r over the candidates of each search
  format: +.2f
  why: The claim is about an IT population, and the stored searches were not scored on one.

yamins-1a-optimising:
  figure: 1A
  claim: Optimising for performance raises that correlation above its value in random draws
  published: r = 0.78 against 0.55
  kind: untestable
  measure: r in the search for performance, minus r in random draws
  format: +.2f
  why: The claim is about an IT population, and the stored searches were not scored on one.

yamins-1a-asymmetry:
  figure: 1A
  claim: The best performers predict IT as well as networks selected for that, but not the reverse
  published: shown in the figure
  kind: untestable
  measure: the best performers' mean score, minus the best predictors'
  why: The claim is about an IT population, and the stored searches were not scored on one.

yamins-1b-trend:
  figure: 1B
  claim: The correlation with IT predictivity extends across the control models and HMO's networks
  published: r = 0.87
  kind: untestable
  measure: Pearson's r over the models
  format: +.2f
  why: The claim is about an IT population, and the stored searches were not scored on one.

yamins-1b-observer:
  figure: 1B
  claim: The category observer predicts IT less well than that trend implies
  published: significantly off the trend, with 15% explained against HMO's 48.5%
  kind: untestable
  measure: the observer's predictivity, minus the trend line's at perfect performance
  format: +.2f
  why: The claim is about an IT population, and the stored searches were not scored on one.

yamins-2a-mixture:
  figure: 2A
  claim: A mixture of networks recognises objects better than a single three-layer network
  published: stated in the text
  kind: effect
  measure: HMO's accuracy at high variation minus the best single network's, in percentage points
  format: +.1f

yamins-2b-rendered-controls:
  figure: 2B
  claim: The control models do well at low variation and fail at high
  published: they approach IT and humans at low variation, and fall short by a large margin at high
  kind: effect
  measure: each control's accuracy at low variation minus that at high, in percentage points
  format: +.1f

yamins-2b-rendered-hmo:
  figure: 2B
  claim: HMO categorises better than every control at high variation
  published: by a large margin
  kind: effect
  measure: HMO's accuracy minus each control's, in percentage points
  format: +.1f

yamins-2b-rendered-transfer:
  figure: 2B
  claim: Gains on the screening set transfer to the test set
  published: stated in the text
  kind: effect
  measure: Pearson's r between the two scores, over networks that HMO met
  format: +.2f

yamins-s3-depth:
  figure: Supplement, Figure S3
  claim: The best-performing networks have more layers
  published: stated in the text
  kind: effect
  measure: the mean number of layers in the best tenth of the random draws, minus that in all of them
  format: +.2f

yamins-s3-no-dominant:
  figure: Supplement, Figure S3
  claim: No one parameter dominates performance
  published: stated in the text
  kind: value
  measure: each property's rank correlation with performance, over the random draws
  range: [-0.707, 0.707]
  format: +.2f
  why: The paper gives no number. A parameter that dominates would explain more than half of the variance, which is r² > 0.5.

yamins-s4-parameters:
  figure: Supplement, Figure S4
  claim: No single parameter correlates with IT predictivity nearly as strongly as performance does
  published: stated in the text
  kind: untestable
  measure: performance's rank correlation with predictivity, minus the strongest property's in size
  format: +.2f
  why: The claim is about an IT population, and the stored searches were not scored on one.

yamins-s6-other-tasks:
  figure: Supplement, Figures S6 and S7
  claim: HMO's advantage holds in other recognition tasks
  published: stated in the text
  kind: effect
  measure: HMO's accuracy minus each control's, without translation and in identification, in percentage points
  format: +.1f

yamins-s10-sensitive-diverse:
  figure: Supplement, Figures S10 and S11
  claim: Filter mean, filter spread and the pooling exponent are especially sensitive and diverse
  published: stated in the text
  kind: effect
  measure: each one's sensitivity (points of accuracy) and diversity, minus the mean of the other kinds of parameter
  format: +.2f
