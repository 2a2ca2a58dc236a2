- id: refl
  name: refl
  description: Stop changes to skills and memories that were not reviewed, scan them, and run their rules.
  entry: refl hook pre-commit
  language: python
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  # It reads the index itself, because pre-commit passes no deleted files.
  pass_filenames: false
  always_run: true
  # Notes and warnings are printed on success too.
  verbose: true

- id: refl-check
  name: refl check
  description: Run only the approved rules. Here a path rule stops the commit too.
  entry: refl check --staged
  language: python
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
  verbose: true
