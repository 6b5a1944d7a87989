site_name: planecut
site_dir: build/site
strict: true
theme:
  font: false
  features: [navigation.sections, content.code.copy]
validation:
  anchors: warn
markdown_extensions:
  - attr_list
  - mkdocs-click
  - pymdownx.highlight
  - pymdownx.snippets: { check_paths: true }
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [docs/figures/spelled_options.py]
            docstring_options: { warn_unknown_params: false, warn_missing_types: false }
            heading_level: 3
            inherited_members: true
            members: false
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
