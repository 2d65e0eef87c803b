//go:build e2e

package e2e

import (
	"encoding/base64"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// runSecretLogger returns each output of a run of a server that logs credentials, after checking that none has one.
func runSecretLogger(t *testing.T, flags ...string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	outcome := must(shared.Run(t.Context(), dir, append(flags, "-f", "testdata/secrets/app.yaml", "--long", "/slow")...))
	if outcome.String() != "fail: exit-without-drain" {
		t.Fatalf("got %s, expected fail: exit-without-drain:\n%s", outcome, outcome.Output)
	}
	decompressor := must(zstd.NewReader(strings.NewReader(read(dir, "recording.lastcall"))))
	defer decompressor.Close()
	outputs := outputsOf(dir, outcome.Output)
	outputs["decompressed recording"] = string(must(io.ReadAll(decompressor)))
	for name, text := range outputs {
		for _, canary := range []string{"CANARY", base64.StdEncoding.EncodeToString([]byte("shop:CANARY-"))} {
			if index := strings.Index(text, canary); index >= 0 {
				t.Errorf("%s contains %q", name, text[max(0, index-40):min(len(text), index+40)])
			}
		}
	}
	return outputs
}

func TestLoggedSecretsAppearInNoOutput(t *testing.T) {
	t.Parallel()
	outputs := runSecretLogger(t)
	for _, name := range []string{"result.json", "events.csv", "decompressed recording"} {
		for _, expected := range []string{"connecting with password: [redacted]", "INFO postgres closed the queue invoices in production"} {
			if !strings.Contains(outputs[name], expected) {
				t.Errorf("%s does not contain %q", name, expected)
			}
		}
	}
}

func TestNoLogsRecordsNoLogLines(t *testing.T) {
	t.Parallel()
	for name, text := range runSecretLogger(t, "--no-logs") {
		if strings.Contains(text, "closed the queue") {
			t.Errorf("%s contains a log line", name)
		}
	}
}
