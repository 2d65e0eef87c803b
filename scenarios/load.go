package scenarios

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var (
	errManifest = errors.New("this is a Kubernetes manifest, not a scenario: pass it with -f")
	errEmpty    = errors.New("the file holds no scenario: `lastcall init -f MANIFESTS` writes one")
)

// Load reads scenario files, and the scenario files of directories. Its error lists every problem, a
// line each. Defaults are left to Complete.
func Load(paths []string) ([]Scenario, error) {
	l := loader{places: map[string]string{}}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			l.directory(path)
		} else if err := l.file(path); err != nil {
			l.errs = append(l.errs, err)
		}
	}
	if len(l.errs) > 0 {
		return nil, errors.Join(l.errs...)
	}
	return l.scenarios, nil
}

type loader struct {
	scenarios []Scenario
	errs      []error
	// places has the file and line of each name. Names become folders, so case does not tell them apart.
	places map[string]string
}

func (l *loader) directory(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.errs = append(l.errs, err)
		return
	}
	found := false
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if entry.IsDir() || !slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(name)) ||
			strings.HasPrefix(name, ".") || stem(name) == "kustomization" {
			continue
		}
		err := l.file(filepath.Join(dir, entry.Name()))
		if errors.Is(err, errManifest) || errors.Is(err, errEmpty) {
			continue
		}
		found = true
		if err != nil {
			l.errs = append(l.errs, err)
		}
	}
	if !found {
		l.errs = append(l.errs, fmt.Errorf("%s: no scenario (*.yaml, *.yml) in this folder: pass Kubernetes manifests with -f", dir))
	}
}

func (l *loader) file(path string) error {
	text, err := readUpTo(path, maxFileSize+1)
	if err != nil {
		return err
	}
	documents, err := parseDocuments(path, text)
	if err != nil {
		return err
	}
	var errs []error
	for _, document := range documents {
		r := reader{file: path}
		root := value{Node: document}
		s := r.scenario(root)
		if place, taken := l.places[strings.ToLower(s.Name)]; taken {
			r.fail(root, "the scenario at %s is also named %q: give one of them another name", place, s.Name)
		} else if s.Name != "" {
			l.places[strings.ToLower(s.Name)] = fmt.Sprintf("%s:%d", path, document.Line)
		}
		l.scenarios = append(l.scenarios, s)
		errs = append(errs, r.err())
	}
	return errors.Join(errs...)
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// defaultName is the file's stem or, as scenario.yaml says nothing, its folder's name.
func defaultName(path string) string {
	name := stem(path)
	if absolute, err := filepath.Abs(path); err == nil && name == "scenario" {
		if folder := filepath.Base(filepath.Dir(absolute)); folder != string(filepath.Separator) {
			return folder
		}
	}
	return name
}
