package report

import (
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
)

// A signature is a regular expression for the start of a file that lastcall wrote. It must also
// match the files of every earlier release, whose output directories are still in use.
const (
	resultSignature   = `^\{\s+"schemaVersion": \d+,\s+"verdict": "`
	pageSignature     = `^<!doctype html>\s+<html lang="en">\s+<head>\s+(<meta [^>]+>\s+)+<style>(?s:.*)</style>\s+<title>(PASS|FAIL|ERROR|INCONCLUSIVE) `
	indexSignature    = `<meta name="generator" content="lastcall">`
	requestsSignature = `^step,class,request,connection,reused,pod,`
	eventsSignature   = `^at_ms,within_ms,pod,container,event,`
	podsSignature     = `^pod,role,revision,ip,node,covered,`
	junitSignature    = `^<\?xml [^>]+>\s+<testsuites [^>]+>\s+<testsuite [^>]+>\s+<testcase [^>]*classname="lastcall\.`
	summarySignature  = `^## (PASS|FAIL|ERROR|INCONCLUSIVE): `
	metricsSignature  = `^# HELP lastcall_`
	// vegeta's own results have bytes_out before bytes_in.
	vegetaSignature = `^\{"attack":.*,"latency":\d+,"bytes_in":`
)

// maxSignatureBytes is how much of a file is matched against its signature.
const maxSignatureBytes = 128 << 10

// CheckReplaceable returns an error that names path, unless the file there is absent, is empty, or
// is a regular file whose first bytes satisfy isGenerated.
func CheckReplaceable(path string, isGenerated func(head []byte) bool) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if info.Mode().IsRegular() {
		head, err := readHead(path)
		if err != nil || len(head) == 0 || isGenerated(head) {
			return err
		}
	}
	return fmt.Errorf("refusing to replace %s, which lastcall did not write: move it, or choose another output path", path)
}

func readHead(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxSignatureBytes))
}

func (o output[T]) checkReplaceable(dir string) error {
	return CheckReplaceable(filepath.Join(dir, o.name), regexp.MustCompile(o.signature).Match)
}

// remove deletes the output's file from dir if lastcall wrote it.
func (o output[T]) remove(dir string) {
	path := filepath.Join(dir, o.name)
	if info, err := os.Lstat(path); err == nil && info.Size() > 0 && o.checkReplaceable(dir) == nil {
		_ = os.Remove(path)
	}
}

func checkOutputs[T any](dir string, outputs []output[T]) (err error) {
	for _, o := range outputs {
		err = errors.Join(err, o.checkReplaceable(dir))
	}
	return err
}

// CheckRunFiles returns an error for each file in dir that Write would refuse to replace.
func CheckRunFiles(dir string) error { return checkOutputs(dir, outputs) }

// CheckSuiteFiles is CheckRunFiles for Suite.Write.
func CheckSuiteFiles(dir string) error { return checkOutputs(dir, suiteOutputs) }

// CheckVegetaFile returns an error if WriteVegeta would refuse to replace path.
func CheckVegetaFile(path string) error {
	return newVegetaOutput(path).checkReplaceable(filepath.Dir(path))
}

// Remove deletes from dir the reports of a run or a suite, and no other file.
func Remove(dir string) {
	for _, o := range outputs {
		o.remove(dir)
	}
	for _, o := range suiteOutputs {
		o.remove(dir)
	}
}

var scenarioLink = regexp.MustCompile(`href="\./([^/"]+)/` + regexp.QuoteMeta(PageFile) + `"`)

// ListScenarioDirectories returns the subdirectories to which the suite's page in dir links, if there is one.
func ListScenarioDirectories(dir string) (paths []string) {
	if indexOutput.checkReplaceable(dir) != nil {
		return nil
	}
	page, _ := os.ReadFile(filepath.Join(dir, IndexFile)) // an absent page has no links
	for _, match := range scenarioLink.FindAllSubmatch(page, -1) {
		if name, err := url.PathUnescape(html.UnescapeString(string(match[1]))); err == nil && filepath.IsLocal(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths
}
