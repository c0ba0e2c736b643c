# The manual as a site: ./run mkdocs serve, or ./run mkdocs build --strict
site_name: latentext
use_directory_urls: false  # so that the built pages also open from a folder
theme: {name: readthedocs, highlightjs: false}  # so that the site loads nothing from elsewhere
markdown_extensions: [pymdownx.superfences]
extra_css: [site.css]
validation: {anchors: warn, omitted_files: warn, unrecognized_links: warn}
not_in_nav: /results/
nav:
  - Start:
      - index.md
      - install.md
      - tutorial.md
  - Reproduce:
      - reproduce.md
      - configure.md
      - dvc.md
      - scaling.md
      - extending.md
  - Use:
      - data.md
      - training.md
      - library.md
      - editing.md
      - alignment.md
  - Methods and results:
      - results.md
      - claims.md
      - models.md
      - tables.md
      - embedalign.md
      - editor.md
      - aligners.md
      - speed.md
      - errata.md
      - architecture.md
  - Reference:
      - commands.md
      - python.md
      - keys.md
      - datasets.md
      - credits.md
