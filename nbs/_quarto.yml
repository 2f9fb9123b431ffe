project:
  type: website
  output-dir: _docs

format:
  html:
    css: styles.css
    toc: true
    html-math-method: mathml  # needs no script, so the site reads offline

website:
  title: mlm_nb
  page-navigation: true
  search: true
  sidebar:
    style: docked

metadata-files: [sidebar.yml]
