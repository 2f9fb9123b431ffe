website:
  sidebar:
    contents:
      - index.ipynb
      - section: Guides
        contents:
          - guides/first_model.ipynb
          - guides/choosing.ipynb
          - guides/bad_targets.ipynb
          - guides/large_data.ipynb
          - guides/migrating.ipynb
          - guides/api.ipynb
      - section: Estimators
        contents:
          - models/emlm.ipynb
          - models/mlm.ipynb
          - models/elm.ipynb
          - models/robust.ipynb
          - models/multilabel.ipynb
          - models/uncertainty.ipynb
          - models/streams.ipynb
          - models/sizes.ipynb
          - models/plots.ipynb
          - models/saving.ipynb
      - section: Papers
        contents:
          - experiments/robust_paper.ipynb
          - experiments/emlm_paper.ipynb
          - experiments/emlm_questions.ipynb
      - section: Benchmarks
        contents:
          - experiments/bench_accuracy.ipynb
          - experiments/bench_uncertainty.ipynb
          - experiments/bench_speed.ipynb
          - experiments/bench_wide.ipynb
          - experiments/bench_scale.ipynb
      - section: Kernels
        contents:
          - kernels/resources.ipynb
          - kernels/scaling.ipynb
          - kernels/distances.ipynb
          - kernels/references.ipynb
          - kernels/sigmoids.ipynb
      - section: Solvers
        contents:
          - solvers/problem.ipynb
          - solvers/sample.ipynb
          - solvers/leave_one_out.ipynb
          - solvers/direct.ipynb
          - solvers/cholesky.ipynb
          - solvers/spline.ipynb
          - solvers/iterative.ipynb
          - solvers/least_squares.ipynb
          - solvers/nested.ipynb
          - solvers/metric_candidates.ipynb
          - solvers/metric.ipynb
          - solvers/multilateration.ipynb
          - solvers/irls.ipynb
          - solvers/screening.ipynb
      - section: Inside the estimators
        contents:
          - models/parameters.ipynb
          - models/rows.ipynb
          - models/checks.ipynb
          - models/readouts.ipynb
          - models/mixed_precision.ipynb
          - models/base.ipynb
          - models/bases.ipynb
          - models/tasks.ipynb
      - section: Experiment tools
        contents:
          - experiments/cli.ipynb
          - experiments/demo.ipynb
          - experiments/datasets.ipynb
          - experiments/downloads.ipynb
          - experiments/contamination.ipynb
          - experiments/runner.ipynb
          - experiments/timing.ipynb
          - experiments/peers.ipynb
