# A small SIMULATED study that builds with no download:  rsa-book build study.yml
#
# To use it for your own data, change the paths. They are relative to this file.
# Delete the section that you do not need: the report gets only the pages that apply.
version: 1
seed: 0

# Representational similarity, after Storrs et al. (2020).
rsa:
  brain:
    # A folder with one RDM per subject, or one file with a stack of them:
    # .mat, .npy, .npz, .h5, .nc, .csv, .tsv or .xlsx. Write FILE:VARIABLE to choose an array.
    data: simulated_rdms
    # How those RDMs were computed: correlation, cosine, euclidean, mahalanobis or crossnobis.
    distance: correlation

  # The images that the subjects saw. They are matched to the RDMs' labels by file name or, if
  # the RDMs have no labels, taken in natural order (2.png before 10.png).
  stimuli: images

  # Each network is compared with an untrained twin of itself.
  networks:
    # A network of your own. This toy was trained to name four drawn shapes, and knows nothing else.
    - name: shape network
      code: network/network.py
      architecture: small_network
      checkpoint: network/weights.safetensors
      layers: [conv1, conv2, conv3, pool, classifier]
      size: 32
    # For photographs, use published networks. Their weights are downloaded once.
    # - resnet18

  # Models that you already have as RDMs or as features. They must cover the same stimuli as the
  # brain, so these two fit the simulated RDMs only.
  # models: [models/same_shape.csv, models/features.npz]
  # To test what each model adds to a simpler one, name that one here instead.
  # control: models/same_shape.csv

  # Principal components to reweight in each layer. They come from the stimuli, unless you give
  # other images, as the paper does: a folder, or caltech101.
  components: 20
  # reference_images: caltech101

  # Enough for a first look. The paper uses 1000 and 200.
  bootstraps: 200
  folds: 20

# Encoding models of single recording sites, after Yamins et al. (2014).
encoding:
  recordings:
    - name: the example
      area: simulated
      responses: simulated_recordings/responses.npy  # sites x images x trials, padded with NaN
      images: simulated_recordings/images
      labels: simulated_recordings/labels.csv        # optional; one row per image
      variables: [size, x, y]                        # further columns of the labels to use as a model
  controls: [pixels, v1_like]
  networks:
    - name: shape network
      code: network/network.py
      architecture: small_network
      checkpoint: network/weights.safetensors
      layers: [conv1, conv2, conv3, pool, classifier]
      size: 32
    # - resnet18
  repeats: 5
