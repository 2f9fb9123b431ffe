project:
  type: website
  output-dir: _docs

format:
  html:
    css: styles.css
    toc: true
    code-overflow: wrap
    grid:
      body-width: 1100px  # room for lines of 120 characters
    html-math-method: mathml  # needs no script, so the site reads offline

filters: [links.lua]

website:
  title: mlm_nb
  page-navigation: true
  search: true
  sidebar:
    style: docked
    collapse-level: 1

metadata-files: [sidebar.yml]
