website:
  sidebar:
    contents:
      - index.ipynb
      - section: Guides
        contents: guides/*.ipynb
      - section: Kernels
        contents: kernels/*.ipynb
      - section: Solvers
        contents: solvers/*.ipynb
      - section: Models
        contents: models/*.ipynb
      - section: Experiments
        contents: experiments/*.ipynb
