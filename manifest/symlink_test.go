package manifest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestReadFollowsSymbolicLinksOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, name := range map[string]string{"shared/a.yaml": "shared", "k8s/..2027/b.yaml": "mounted", "k8s/..2027/sub/c.yaml": "nested"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(service(name, "")), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		"k8s/common": "../shared", "k8s/duplicate": "../shared", "k8s/duplicate.yaml": "../shared/a.yaml",
		"shared/cycle": "../k8s", "k8s/dangling": "absent",
		// The layout of a mounted ConfigMap.
		"k8s/..data": "..2027", "k8s/b.yaml": "..data/b.yaml", "k8s/sub": "..data/sub",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Input{Paths: []string{"k8s"}}.Read()
	const expected = "service/mounted k8s/b.yaml:1, service/shared k8s/common/a.yaml:1, service/nested k8s/sub/c.yaml:1"
	if actual := places(set); err != nil || actual != expected {
		t.Errorf("got %q and error %v, expected %q", actual, err, expected)
	}
}
