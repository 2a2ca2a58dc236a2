- id: refl
  name: refl
  description: Stop changes to skills and memories that were not reviewed, and scan what changed.
  entry: refl hook pre-commit
  language: python
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  # It reads the index itself, because pre-commit passes no deleted files.
  pass_filenames: false
  always_run: true
  # Notes and warnings are printed on success too.
  verbose: true
