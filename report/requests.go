package report

import (
	"bytes"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"lastcall/diagnose"
)

type attempt = diagnose.Attempt

// requestColumn has one of shared, for a cell that is the same in all attempts of a form, and own.
type requestColumn struct {
	name   string
	shared func(*diagnose.Form) string
	own    func(row []byte, a *attempt) []byte
}

var requestColumns = []requestColumn{
	{name: "step", shared: func(f *diagnose.Form) string { return strconv.Itoa(f.Step) }},
	{name: "class", shared: func(f *diagnose.Form) string { return textCell(f.ClassName) }},
	{name: "request", shared: func(f *diagnose.Form) string { return textCell(f.Label) }},
	{name: "connection", shared: func(f *diagnose.Form) string { return textCell(f.Conn) }},
	{name: "reused", shared: func(f *diagnose.Form) string { return strconv.FormatBool(f.Reused) }},
	{name: "pod", shared: func(f *diagnose.Form) string { return textCell(f.Pod) }},
	{name: "due_ms", own: func(row []byte, a *attempt) []byte { return appendMs(row, true, a.Due) }},
	{name: "sent_ms", own: func(row []byte, a *attempt) []byte { return appendMs(row, a.Sent != 0, a.Sent) }},
	{name: "latency_ms", own: func(row []byte, a *attempt) []byte { return appendMs(row, a.End != 0, a.End-a.Due) }},
	{name: "result", shared: func(f *diagnose.Form) string { return textCell(f.Fate) }},
	{name: "outcome", shared: func(f *diagnose.Form) string { return textCell(f.Outcome) }},
	{name: "status", shared: func(f *diagnose.Form) string { return cellIf(f.Status != 0, strconv.Itoa(f.Status)) }},
	{name: "bytes", own: func(row []byte, a *attempt) []byte {
		if !a.Answered && a.Bytes <= 0 {
			return row
		}
		return strconv.AppendInt(row, a.Bytes, 10)
	}},
	{name: "cause", shared: func(f *diagnose.Form) string { return textCell(f.Cause) }},
	{name: "detail", shared: func(f *diagnose.Form) string { return textCell(f.Detail) }},
	{name: "pod_inferred", shared: func(f *diagnose.Form) string { return strconv.FormatBool(f.PodInferred) }},
	{name: "drain_method", shared: func(f *diagnose.Form) string { return textCell(f.Method) }},
}

// writeRequests has millions of rows to write, so it escapes each form's cells only once.
func writeRequests(w io.Writer, result *diagnose.Result) error {
	var names []string
	for _, c := range requestColumns {
		names = append(names, c.name)
	}
	_, err := io.WriteString(w, strings.Join(names, ",")+"\n")
	var row []byte
	templates := map[*diagnose.Form][]stretch{}
	for i := 0; i < len(result.Attempts) && err == nil; i++ {
		a := &result.Attempts[i]
		template := templates[a.Form]
		if template == nil {
			template = rowTemplate(a.Form)
			templates[a.Form] = template
		}
		row = row[:0]
		for _, s := range template {
			if row = append(row, s.text...); s.then != nil {
				row = s.then(row, a)
			}
		}
		_, err = w.Write(row)
	}
	return err
}

// stretch is a part of a row: text, and then a cell of the attempt's own unless the row ends.
type stretch struct {
	text string
	then func(row []byte, a *attempt) []byte
}

func rowTemplate(form *diagnose.Form) (template []stretch) {
	// No cell holds a control character, so this one can stand for those that are to come.
	const gap = "\x00"
	var cells []string
	for _, c := range requestColumns {
		if c.own != nil {
			cells, template = append(cells, gap), append(template, stretch{then: c.own})
		} else {
			cells = append(cells, c.shared(form))
		}
	}
	var line bytes.Buffer
	_ = csv.NewWriter(&line).WriteAll([][]string{cells}) // a Buffer takes all
	template = append(template, stretch{})
	for i, text := range strings.Split(line.String(), gap) {
		template[i].text = text
	}
	return template
}

// appendMs gives what msCell would, without going through a float.
func appendMs(row []byte, measured bool, d time.Duration) []byte {
	if !measured {
		return row
	}
	us := d.Microseconds()
	if us < 0 {
		row, us = append(row, '-'), -us
	}
	row = strconv.AppendInt(row, us/1000, 10)
	if us %= 1000; us == 0 {
		return row
	}
	return bytes.TrimRight(append(row, '.', '0'+byte(us/100), '0'+byte(us/10%10), '0'+byte(us%10)), "0")
}
