package report

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"

	"lastcall/diagnose"
)

func parseCSV(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestRequestsCSVHasARowForEachRequestSent(t *testing.T) {
	result := diagnose.Judge(lossyRun("a,\"b\"\nc"))
	rows, lost := parseCSV(t, written(t, result)["requests.csv"]), 0
	for _, row := range rows {
		if row["result"] == "lost" {
			lost++
			if row["status"] != "" || row["bytes"] != "" || row["cause"] == "" || row["pod"] != result.Pods[0].Name {
				t.Errorf("a refused request reads %q", row)
			}
		}
	}
	if len(rows) != result.Requests.Sent || lost != 3 {
		t.Errorf("%d rows, %d of them lost, for %+v", len(rows), lost, result.Requests)
	}
}

func TestPodsCSVTellsZeroFromNotMeasured(t *testing.T) {
	pod := parseCSV(t, written(t, diagnose.Judge(lossyRun("orders")))["pods.csv"])[0]
	if pod["exit_code"] != "0" || pod["exit_ms"] != "5000" || pod["killed_ms"] != "" {
		t.Errorf("the pod reads %q", pod)
	}
}

func TestTheManualNamesEveryColumn(t *testing.T) {
	manual, err := os.ReadFile("../docs/outputs.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, header := range written(t, neverDeployed()) {
		if !strings.HasSuffix(name, ".csv") {
			continue
		}
		_, section, _ := strings.Cut(string(manual), "## "+name)
		section, _, _ = strings.Cut(section, "\n## ")
		for column := range strings.SplitSeq(strings.TrimSpace(header), ",") {
			if !strings.Contains(section, "`"+column+"`") {
				t.Errorf("docs/outputs.md lacks %s's column %s", name, column)
			}
		}
	}
}
