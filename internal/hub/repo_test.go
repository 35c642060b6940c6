package hub

import (
	"path/filepath"
	"strings"
	"testing"
)

func FuzzParseRepo(f *testing.F) {
	f.Add("acme/reader@refs/pr/2")
	f.Add("acme/..@../main")
	c := &Client{CacheDir: "cache"}
	f.Fuzz(func(t *testing.T, spec string) {
		repo, err := ParseRepo(Model, spec)
		if err != nil {
			return
		}
		refs := filepath.Join("cache", repo.folder(), "refs") + string(filepath.Separator)
		if repo.String() != spec || filepath.Base(repo.folder()) != repo.folder() || !strings.HasPrefix(c.refPath(repo), refs) {
			t.Errorf("%q is %+v, at %s", spec, repo, c.refPath(repo))
		}
	})
}
