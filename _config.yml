title: Networks and the ventral stream
author: the rsa-book contributors
copyright: "2027"
only_build_toc_files: true

# `rsa-book build` has run the notebooks already.
execute:
  execute_notebooks: "off"

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  use_multitoc_numbering: false

sphinx:
  config:
    # Listed in full, to leave out Jupyter Book's sphinx_thebe, whose script fails on every page.
    extensions:
      - jupyter_book
      - myst_nb
      - rsa_utils.book.docstrings
      - sphinx.ext.autodoc
      - sphinx-mathjax-offline
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    autodoc_typehints: none
    bibtex_reference_style: author_year
    default_role: code
    html_css_files: [book.css]
    html_context: {default_mode: light}
    html_static_path: [book/static]
    # Unless this is set, the parent theme adds a header with a second search box, and hidden menu
    # buttons that take the place of the visible ones.
    html_theme_options: {navbar_persistent: []}
    myst_heading_anchors: 3
    nb_code_prompt_hide: Hide code
    nb_code_prompt_show: Show code
    nb_merge_streams: true
    nb_render_markdown_format: myst
    smartquotes: false
    suppress_warnings: []
