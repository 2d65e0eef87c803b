package report

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// column keeps a CSV column's name and its content together.
type column[T any] struct {
	name string
	cell func(*T) string
}

func writeCSV[T any](w io.Writer, columns []column[T], rows []T) error {
	out := csv.NewWriter(w)
	record := make([]string, len(columns))
	for i, c := range columns {
		record[i] = c.name
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for row := range rows {
		for i, c := range columns {
			record[i] = c.cell(&rows[row])
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

const (
	// Excel's cells hold 32,767 UTF-16 units, and a character may take two.
	cellLimit = 16_000
	// Some locales take the full-width signs too.
	formulaSigns = "=+@＝＋－＠-"
)

// Where the list separator is a semicolon, a spreadsheet starts a cell after each of those and each
// newline, whatever our quotes say.
var formulaStart = regexp.MustCompile(`(^|[;\n])([\pZ"]*[` + formulaSigns + `])`)

// textCell puts an apostrophe before text that a spreadsheet would run as a formula.
func textCell[T ~string](value T) string {
	text := visible(string(value))
	if strings.ContainsAny(text, formulaSigns) {
		text = formulaStart.ReplaceAllString(text, "$1'$2")
	}
	return clip(text, cellLimit)
}

func msCell(ms float64) string {
	return strconv.FormatFloat(ms, 'f', -1, 64)
}

func optionalCell[T any](value *T, format func(T) string) string {
	if value == nil {
		return ""
	}
	return format(*value)
}

func cellIf(measured bool, cell string) string {
	if !measured {
		return ""
	}
	return cell
}
