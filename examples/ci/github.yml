# Copy to .github/workflows/refl.yml, and name the repository and commit that you get refl from.
name: refl

on:
  pull_request:
  merge_group:
  push:
    branches: [main]
  # New advisories appear for code that has not changed.
  schedule:
    - cron: "0 5 * * 1"

permissions:
  contents: read

jobs:
  refl:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/refl@COMMIT
        with:
          store: .
          path-rules: warn # or fail
          # allowed-signers: .refl/allowed_signers
