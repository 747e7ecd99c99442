format: jb-book
root: book/index
parts:
  - caption: Primer
    chapters:
      - file: notebooks/primer/rdms
      - file: notebooks/primer/crossnobis
      - file: notebooks/primer/noise_ceilings
      - file: notebooks/primer/proportions
      - file: notebooks/primer/mistakes
      - file: notebooks/primer/inference
      - file: notebooks/primer/small_pipeline
  - caption: Storrs et al. 2020
    chapters:
      - file: notebooks/storrs/human_it
      - file: notebooks/storrs/procedure
      - file: notebooks/storrs/alexnet
      - file: notebooks/storrs/networks
      - file: notebooks/storrs/training
      - file: notebooks/storrs/reweighting
      - file: notebooks/storrs/depth
      - file: notebooks/storrs/whole_networks
      - file: notebooks/storrs/comparisons
      - file: notebooks/storrs/components
      - file: notebooks/storrs/other_metrics
      - file: notebooks/storrs/recipe
  - caption: Yamins et al. 2014
    chapters:
      - file: notebooks/yamins/recordings
      - file: notebooks/yamins/image_sets
      - file: notebooks/yamins/searches
      - file: notebooks/yamins/parameters
      - file: notebooks/yamins/hmo
      - file: notebooks/yamins/transfer
      - file: notebooks/yamins/decoding
      - file: notebooks/yamins/performance_predictivity
      - file: notebooks/yamins/it_sites
      - file: notebooks/yamins/populations
      - file: notebooks/yamins/v4_sites
      - file: notebooks/yamins/rsa_and_encoding
  - caption: Reference
    chapters:
      - file: book/scorecard
      - file: book/differences
      - file: book/glossary
      - file: book/instructors
      - file: book/references
  - caption: Manual
    chapters:
      - file: docs/commands
      - file: docs/studies
      - file: docs/own-data
      - file: docs/reweighting
      - file: docs/statistics
      - file: docs/networks
      - file: docs/encoding
      - file: docs/model-search
      - file: docs/data
      - file: docs/cluster
      - file: docs/performance
      - file: docs/api
      - file: docs/architecture

# Read by `rsa-book build`. A page is in a study's book if any setting under `needs` is set, and
# `reads` names the modules of rsa_utils.pipeline.stages that it takes results from. A page's entry
# adds to its folder's. `--only` keeps the pages that are marked `always`.
meta:
  own_root: book/own_study
  own_title: Models against your data
  own_captions:
    Storrs et al. 2020: Representational similarity
    Yamins et al. 2014: Encoding models
  pages:
    notebooks/primer: {needs: [primer]}
    notebooks/storrs: {needs: [rsa.networks, rsa.files], reads: [rsa.storrs]}
    notebooks/storrs/comparisons: {reads: [rsa.comparisons]}
    notebooks/storrs/human_it: {needs: [rsa], reads: [rsa.brain]}
    notebooks/storrs/procedure: {needs: [rsa], reads: []}
    notebooks/storrs/alexnet: {needs: [rsa.paper_data], reads: [rsa.paper_data]}
    notebooks/storrs/networks: {needs: [rsa.networks], reads: [rsa.networks]}
    notebooks/storrs/training: {needs: [rsa.networks]}
    notebooks/storrs/depth: {needs: [rsa.networks]}
    notebooks/storrs/other_metrics: {needs: [rsa.networks], papers_only: true}
    notebooks/storrs/recipe: {needs: [rsa.recipe_comparison], reads: [rsa.storrs, rsa.brain]}
    notebooks/yamins: {needs: [encoding], reads: [encoding.sites]}
    notebooks/yamins/image_sets: &search {needs: [encoding.search], reads: [search.chapters]}
    notebooks/yamins/searches: *search
    notebooks/yamins/parameters: *search
    notebooks/yamins/hmo: *search
    notebooks/yamins/transfer: *search
    notebooks/yamins/performance_predictivity: *search
    book/references: {always: true}
    book/scorecard: {papers_only: true}
    book/differences: {papers_only: true}
    book/instructors: {needs: [primer]}
    docs: {papers_only: true}
