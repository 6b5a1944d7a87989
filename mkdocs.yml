site_name: planecut
site_dir: build/site
strict: true
theme:
  font: false
  features: [navigation.sections, content.code.copy]
nav:
  - Start: [index.md, tutorial.md, gallery.md, installing.md]
  - Guides: [paper-figures.md, shop-drawings.md, plotting.md, game-level.md]
  - Plotting libraries: [matplotlib.md, pyvista.md, plotly.md]
  - Pictures:
      [rendering.md, annotation.md, fields.md, lines.md, buildings.md, pixels.md, ray-tracing.md, batches.md, viewer.md]
  - Models: [scenes.md, shapes.md, exact-shapes.md, formats.md, scene-files.md]
  - Geometry: [bsp.md, queries.md, collision.md, paths.md, solids.md]
  - More: [dungeons.md, doom.md, image-coding.md, bsp-process.md]
  - Reference:
      - reference/commands.md
      - reference/scenes.md
      - reference/pictures.md
      - reference/drawings.md
      - reference/geometry.md
      - reference/more.md
      - reference/errors.md
  - Inside: [architecture.md, benchmarks.md]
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
