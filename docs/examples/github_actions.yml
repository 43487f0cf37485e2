# For .github/workflows/ of a repository that has layer_bench as a submodule, its network in
# model.yaml, and a layer_bench.baseline from the nightly job's machine:
#   layer_bench/layer_bench baseline save --network model.yaml --max-time 10m
name: Layer times

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Both sides run on one machine at one time, so any runner will do.
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
          submodules: true
      - uses: actions/checkout@v6
        with:
          path: new
          submodules: true
      # Status 3 means undecided. Drop the `||` part to fail on that too.
      - name: Time the base and the change in turns
        run: |
          new/layer_bench/layer_bench ab --max-time 5m \
            --old 'old/layer_bench/layer_bench --network old/model.yaml' \
            --new 'new/layer_bench/layer_bench --network new/model.yaml' \
            --markdown report.md --junit report.xml \
            || { [ $? -eq 3 ] && echo '::warning::The layer times are undecided'; }
      - name: Show the report
        if: ${{ !cancelled() && hashFiles('report.md') != '' }}
        run: cat report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.*

  # A baseline holds for one kind of machine, and hosted runners are of several.
  nightly:
    if: github.event_name != 'pull_request'
    runs-on: [self-hosted, linux]
    timeout-minutes: 120
    concurrency: layer-times
    steps:
      - uses: actions/checkout@v6
        with:
          submodules: true
      - name: Check against the baseline
        run: |
          layer_bench/layer_bench check layer_bench.baseline --max-time 30m --fail-on removed \
            --benchmark_out=run.json --format markdown >> "$GITHUB_STEP_SUMMARY"
      # A history is undecided until it has five runs.
      - name: Look for steps and creep
        if: ${{ !cancelled() && hashFiles('run.json') != '' }}
        run: |
          layer_bench/layer_bench history add run.json --db "$HOME/layer_times.db" --commit "$GITHUB_SHA"
          layer_bench/layer_bench history check --db "$HOME/layer_times.db" --last 90 || [ $? -eq 3 ]
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: run
          path: run.json
