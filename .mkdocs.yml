site_name: RankFB
site_description: Gymnasium and PettingZoo environments for learning from rankings
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
exclude_docs: |
  generate.py
  labs/build.py
  labs/sources/
  __pycache__/
validation:
  omitted_files: warn
  anchors: warn
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: true
            show_source: false
            show_bases: false
            merge_init_into_class: true
not_in_nav: |
  environments/RankFB-*
nav:
  - Quick start: index.md
  - Environments:
      - The rules: rules.md
      - Every id: environments/index.md
      - schedules.md
      - data.md
      - games.md
      - dueling.md
      - partial-monitoring.md
      - vector.md
  - Agents:
      - Agents and play: agents.md
      - tracker.md
      - benchmarking.md
      - results-format.md
      - sb3.md
  - Teaching:
      - Labs: labs/index.md
      - terminal.md
  - The papers:
      - reproduction.md
      - map.md
  - Reference:
      - command-line.md
      - api.md
      - speed.md
      - limits.md
      - size-limits.md
      - architecture.md
