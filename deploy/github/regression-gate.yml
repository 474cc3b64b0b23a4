# Copy this to .github/workflows/ in your app's repository, which must have goldgate.yaml at its root.
name: Regression gate

# Never change this to pull_request_target, which would run a stranger's code with your keys.
on: pull_request

permissions:
  contents: read

concurrency:
  group: regression-gate-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      # This fails the job and does not skip it, because GitHub counts a skipped check as passed.
      - name: Require the LangSmith key
        env:
          HAS_KEY: ${{ secrets.LANGSMITH_API_KEY != '' }}
        run: |
          if [ "$HAS_KEY" != true ]; then
            echo "::error::The secret LANGSMITH_API_KEY is missing, as it is for forks and Dependabot. Review the change, then push it to a branch of this repository."
            exit 1
          fi

      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # The pull request merged into its base branch, and that base.
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      - name: Install Goldgate
        env:
          GOLDGATE_SOURCE: ${{ vars.GOLDGATE_SOURCE }}
        run: pip install --quiet "${GOLDGATE_SOURCE:?Set this repository variable to a Git URL or a wheel}"

      - name: Evaluate the base branch, then the change
        env:
          LANGSMITH_ENDPOINT: ${{ vars.LANGSMITH_ENDPOINT }}
          LANGSMITH_API_KEY: ${{ secrets.LANGSMITH_API_KEY }}
          # Add the keys of the models that your app and your judges call.
          NAME: pr-${{ github.event.pull_request.number }}
        run: |
          # Your app may print customers' text, in which the runner must not look for commands.
          resume=$(python -c 'import secrets; print(secrets.token_hex())')
          echo "::stop-commands::$resume"
          trap 'echo "::$resume::"' EXIT

          check_out() {
            git checkout --quiet "$1"
            pip install --quiet -r requirements.txt # However your app is installed.
          }

          check_out "$GITHUB_SHA^1"
          goldgate evaluate --name "$NAME-base"

          check_out "$GITHUB_SHA"
          goldgate evaluate --name "$NAME" --baseline "$NAME-base" --summary "$GITHUB_STEP_SUMMARY"
