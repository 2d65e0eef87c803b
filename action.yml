name: lastcall
description: Prove whether a Kubernetes rollout loses requests, on a kind cluster
inputs:
  scenarios:
    description: Scenario files or folders, one a line
  manifests:
    description: Manifest files or folders, one a line
  args:
    description: Other arguments of `lastcall run`, one a line and with no quotes, such as the optional --long=10s
  out:
    description: The folder for the reports
    default: lastcall-out
  artifact:
    description: The name to upload the reports under, or empty to upload nothing
    default: lastcall
outputs:
  outcome:
    description: pass, fail, inconclusive or error
    value: ${{ steps.run.outputs.outcome }}
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false # it cannot hash files outside the workspace
    - name: Build lastcall
      shell: bash
      env:
        GOWORK: "off"
      run: make -C "$GITHUB_ACTION_PATH" build
    - name: Run lastcall
      id: run
      shell: bash
      # Inputs go through the environment, so that the shell never reads them as code.
      env:
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_MANIFESTS: ${{ inputs.manifests }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        args=(run "--out=$INPUT_OUT")
        add() {
          while read -r line; do
            line=${line%$'\r'}
            if [[ -n $line ]]; then args+=("$1$line"); fi
          done <<<"$2"
        }
        add --filename= "$INPUT_MANIFESTS"
        add "" "$INPUT_ARGS"
        args+=(--)
        add "" "$INPUT_SCENARIOS"

        status=0
        "$GITHUB_ACTION_PATH/bin/lastcall" "${args[@]}" || status=$?
        outcomes=(pass fail error inconclusive)
        echo "outcome=${outcomes[status]:-error}" >>"$GITHUB_OUTPUT"
        exit "$status"
    - name: Upload the reports
      if: always() && steps.run.outcome != 'skipped' && inputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        if-no-files-found: ignore
