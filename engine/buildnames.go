package engine

import (
	"path"
	"slices"
	"strings"
)

// toolFolders are filled by a package manager or a tool alone, wherever they are.
var toolFolders = []string{
	"node_modules", "bower_components", "__pycache__", ".venv", "venv", ".tox", ".nox", ".eggs", ".hypothesis",
	".pytest_cache", ".mypy_cache", ".ruff_cache", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".angular",
	".docusaurus", ".turbo", ".vite", ".parcel-cache", ".sass-cache", ".swc", ".nx", ".expo", ".nyc_output", ".gradle",
	".dart_tool", ".build", ".stack-work", ".zig-cache", ".pnpm-store", ".jekyll-cache", ".contentlayer", ".open-next",
	".terraform", ".serverless", ".aws-sam", "cdk.out", ".nitro", ".vinxi", ".tanstack", ".react-router", ".webpack", ".cxx",
	"Pods", "DerivedData", "CMakeFiles", "elm-stuff", "dist-newstyle",
}

// buildNames are what builds and test runs usually call their output.
var buildNames = []string{
	"dist", "build", "_build", "out", "target", "obj", "bin", "vendor", "deps", "_site", "zig-out", ".cache",
	"coverage", "htmlcov", "test-results", "playwright-report", "blob-report", "storybook-static",
	".coverage", "coverage.out", "coverage.xml", ".eslintcache", "CMakeCache.txt",
}

var (
	buildFolderPatterns = []string{"cmake-build-*", "bazel-*", "dist-*", "*-dist", "build-*"}
	toolExtensions      = []string{".pyc", ".pyo", ".o", ".class", ".egg-info", ".tsbuildinfo"}
)

// IsBuildName reports whether a file or folder has a name that builds, package
// managers and test runs give to what they can make again. That alone does not
// make it disposable: git must ignore it too.
func IsBuildName(name string) bool {
	if isToolOutput(name) || slices.Contains(buildNames, name) {
		return true
	}
	// With a dot it is a file, such as build-secrets.json.
	return !strings.Contains(name, ".") && matchAny(buildFolderPatterns, name, false)
}

// isToolOutput reports whether a name is one that no person gives to work of their own.
func isToolOutput(name string) bool {
	return slices.Contains(toolFolders, name) || slices.Contains(toolExtensions, path.Ext(name)) || name == ".DS_Store"
}
