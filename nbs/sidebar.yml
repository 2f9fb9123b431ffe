website:
  sidebar:
    contents:
      - index.ipynb
      - section: Guides
        contents:
          - guides/first_model.ipynb
          - guides/tables.ipynb
          - guides/choosing.ipynb
          - guides/bad_targets.ipynb
          - guides/groups.ipynb
          - guides/any_distance.ipynb
          - guides/large_data.ipynb
          - guides/migrating.ipynb
          - guides/api.ipynb
      - section: Estimators
        contents:
          - models/emlm.ipynb
          - models/mlm.ipynb
          - models/elm.ipynb
          - models/multilabel.ipynb
          - models/uncertainty.ipynb
          - models/probabilities.ipynb
          - models/streams.ipynb
          - models/sizes.ipynb
          - models/plots.ipynb
          - models/saving.ipynb
      - section: How a fit works
        contents:
          - models/fit.ipynb
          - models/recipe.ipynb
          - models/bases.ipynb
          - models/tasks.ipynb
          - models/solving.ipynb
          - models/validation.ipynb
          - models/landmarks.ipynb
          - models/log_loss.ipynb
          - models/robust.ipynb
          - models/wrong_labels.ipynb
          - models/running.ipynb
          - models/drift.ipynb
          - models/fitted.ipynb
          - models/readouts.ipynb
          - models/explanations.ipynb
          - models/estimator.ipynb
          - models/methods.ipynb
          - models/parameters.ipynb
          - models/mixed_precision.ipynb
          - models/file_format.ipynb
      - section: Automatic choices
        contents:
          - defaults.ipynb
          - selection/likelihood.ipynb
          - selection/observations.ipynb
          - selection/ascent.ipynb
          - selection/metric.ipynb
          - selection/distance.ipynb
          - selection/size.ipynb
          - selection/noise.ipynb
          - selection/mixture.ipynb
          - selection/doubt.ipynb
          - selection/screening.ipynb
      - section: Solvers
        contents:
          - solvers/problem.ipynb
          - solvers/leave_one_out.ipynb
          - solvers/spline.ipynb
          - solvers/summaries.ipynb
          - solvers/direct.ipynb
          - solvers/design.ipynb
          - solvers/preconditioners.ipynb
          - solvers/iterative.ipynb
          - solvers/interpolant.ipynb
          - solvers/least_squares.ipynb
          - solvers/logistic.ipynb
          - solvers/nested.ipynb
          - solvers/irls.ipynb
          - solvers/multilateration.ipynb
      - section: Kernels
        contents:
          - kernels/distances.ipynb
          - kernels/features.ipynb
          - kernels/shaped.ipynb
          - kernels/saturation.ipynb
          - kernels/measured.ipynb
          - kernels/sites.ipynb
          - kernels/axes.ipynb
          - kernels/references.ipynb
          - kernels/sigmoids.ipynb
      - section: Data
        contents:
          - data/rows.ipynb
          - data/checks.ipynb
          - data/tables.ipynb
          - data/pairwise.ipynb
          - data/chunks.ipynb
          - data/scaling.ipynb
          - data/encoding.ipynb
          - data/powers.ipynb
          - data/groups.ipynb
          - data/sample.ipynb
          - data/reservoir.ipynb
      - section: Linear algebra
        contents:
          - linalg/threads.ipynb
          - linalg/progress.ipynb
          - linalg/memory.ipynb
          - linalg/products.ipynb
          - linalg/cholesky.ipynb
          - linalg/conjugate_gradients.ipynb
      - section: Papers
        contents:
          - experiments/robust_paper.ipynb
          - experiments/emlm_paper.ipynb
          - experiments/emlm_questions.ipynb
      - section: Benchmarks
        contents:
          - benchmarks/tables.ipynb
          - benchmarks/ablation.ipynb
          - benchmarks/accuracy.ipynb
          - benchmarks/intervals.ipynb
          - benchmarks/robust.ipynb
          - benchmarks/uncertainty.ipynb
          - benchmarks/default_speed.ipynb
          - benchmarks/speed.ipynb
          - benchmarks/wide.ipynb
          - benchmarks/scale.ipynb
          - benchmarks/timing.ipynb
          - benchmarks/peers.ipynb
      - section: Experiment tools
        contents:
          - experiments/cli.ipynb
          - experiments/demo.ipynb
          - experiments/datasets.ipynb
          - experiments/table_sets.ipynb
          - experiments/downloads.ipynb
          - experiments/contamination.ipynb
          - experiments/runner.ipynb
