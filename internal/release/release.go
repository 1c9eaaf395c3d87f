// Package release knows which version of Verify is running.
package release

import "runtime/debug"

// version is set by the linker in a release build.
var version string

// Version gives the release's tag, else the module's version, else "devel".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
