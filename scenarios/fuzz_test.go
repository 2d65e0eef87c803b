package scenarios

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// namesOutside matches a way up, and an absolute path where a file is read.
var namesOutside = regexp.MustCompile(`\.\.|(@|[fF]iles?:|targets:|descriptors:)[\s\["'-]*/`)

// fuzzFile damages one file of a scenario. That must load and complete, or be refused by name.
func fuzzFile(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	dir := f.TempDir() + "/"
	for name, text := range map[string]string{"s.yaml": class("targets: t.txt"), "t.txt": "GET /", "app.yaml": manifest, "body.json": "{}", "api.pb": "pb"} {
		must(0, os.WriteFile(dir+name, []byte(text), 0o644))
	}
	f.Setenv("TOKEN", "from-outside")
	f.Fuzz(func(t *testing.T, text string) {
		if namesOutside.MatchString(text) {
			t.Skip("it may name a file outside its folder")
		}
		must(0, os.WriteFile(dir+name, []byte(text), 0o644))
		all, err := Load([]string{dir + "s.yaml"})
		if err != nil && (!strings.HasPrefix(err.Error(), dir+"s.yaml") || strings.Contains(err.Error(), "from-outside")) {
			t.Fatalf("got %q", err)
		}
		for _, s := range all {
			if s.Complete(Flags{Manifests: []string{dir + "app.yaml"}}) != nil {
				continue
			}
			for _, c := range s.Classes {
				if len(c.Describe().Links) == 0 || c.Name == "" {
					t.Fatalf("got the class %+v", c)
				}
				for _, q := range c.Chain {
					if strings.ContainsAny(q.Method+q.Path, " \r\n") || q.Path == "" {
						t.Fatalf("got the request %q %q", q.Method, q.Path)
					}
				}
			}
			s.Secrets()
		}
	})
}

func FuzzScenario(f *testing.F) {
	fuzzFile(f, "s.yaml", everyKey, strings.Replace(everyToolKey, "load, ../shared/data.csv", "body.json", 1), class("targets: t.txt"),
		"a: &a {name: x}\nrequests: [{<<: *a}]", "registry: {kind: nacos, url: 'http://n', service: a}", "work: [{started: a(.), finished: b(.)}]")
}

func FuzzTargets(f *testing.F) {
	fuzzFile(f, "t.txt", strings.Replace(httpTargets, "@load/", "@", 1), jsonTargets)
}
