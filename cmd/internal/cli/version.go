package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version describes this build. The go command records the module's version in it: a
// release's tag, or for a checkout one that names the commit, with "+dirty" after changes.
// "go run" and -buildvcs=false record none.
func version(info *debug.BuildInfo) string {
	name := "(devel)"
	if info != nil && info.Main.Version != "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("spanqa %s %s %s/%s", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
