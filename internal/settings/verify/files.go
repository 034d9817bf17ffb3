package verify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// workingCopy reads the files on disk, as far as they are the repository's.
type workingCopy struct {
	repo *repo.Repo
	// dir is the folder that is checked, and prefix its name in the repository.
	dir, prefix string
	// dotted holds the tracked files below dir that have a hidden part in their
	// name, as all agents' settings do. The names start at dir.
	dotted  []string
	ignores func(name string) bool
	// read is readNow, once for each file.
	read reader
}

func openWorkingCopy(ctx context.Context, repository *repo.Repo, dir string) (*workingCopy, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	w := &workingCopy{repo: repository, dir: dir}
	if w.prefix, err = repository.Name(dir); err != nil {
		return nil, err
	}
	// Asking git is much quicker than a walk, and leaves out what is not the repository's.
	tracked, err := repository.Tracked(ctx)
	if err != nil && !errors.Is(err, exec.ErrNotFound) {
		return nil, err
	}
	for _, name := range tracked {
		if (name[0] == '.' || strings.Contains(name, "/.")) && repo.Within(name, w.prefix) {
			w.dotted = append(w.dotted, strings.TrimPrefix(name, w.prefix+"/"))
		}
	}
	ignored := map[string]bool{}
	w.ignores = func(name string) bool {
		if _, asked := ignored[name]; !asked {
			// Asking git takes a process, which a tracked file is spared.
			full := path.Join(w.prefix, name)
			_, isTracked := slices.BinarySearch(tracked, full)
			ignored[name] = !isTracked && repository.Ignores(ctx, full)
		}
		return ignored[name]
	}
	w.read = remembering(w.readNow)
	return w, nil
}

// reader returns a file's contents, or an error that is [fs.ErrNotExist].
type reader = func(file string) ([]byte, error)

// remembering reads each file once, though many agents and checks ask for it.
func remembering(read reader) reader {
	type result struct {
		data []byte
		err  error
	}
	results := map[string]result{}
	return func(file string) ([]byte, error) {
		r, known := results[file]
		if !known {
			r.data, r.err = read(file)
			results[file] = r
		}
		return slices.Clone(r.data), r.err
	}
}

func (w *workingCopy) readNow(file string) ([]byte, error) {
	// With no home folder, a user's file has a relative path, which must not pass for the project's.
	if !filepath.IsAbs(file) {
		return nil, fs.ErrNotExist
	}
	if _, err := w.repo.Resolve(file); err != nil {
		return nil, fs.ErrNotExist
	}
	data, err := agents.ReadSettings(file)
	if name, _ := filepath.Rel(w.dir, file); err == nil && w.ignores(filepath.ToSlash(name)) {
		return nil, fs.ErrNotExist
	}
	return data, err
}

// site returns the site of an agent that starts in dir. It has no environment,
// and lacks the files that git ignores, such as a developer's own .env,
// and those that links put outside the repository.
func (w *workingCopy) site(dir string) agents.Site {
	site := agents.OnDisk(agents.Host{OS: "linux", Dir: dir}, w.dir)
	list := site.List
	site.RepoOnly, site.Read = true, w.read
	site.List = func(dir string) []string {
		if !paths.Within(dir, w.dir) {
			return nil
		}
		return list(dir)
	}
	return site
}

// recording returns a site that notes the names of the files that are asked of it.
func recording(site agents.Site) (agents.Site, *[]string) {
	read, asked := site.Read, new([]string)
	site.Read = func(file string) ([]byte, error) {
		name, _ := filepath.Rel(site.Top, file)
		*asked = append(*asked, filepath.ToSlash(name))
		return read(file)
	}
	return site, asked
}

// foldersHolding returns the subfolders in which one of the names is a tracked
// file. Nobody starts an agent among test fixtures or dependencies.
func (w *workingCopy) foldersHolding(names []string) []string {
	var dirs []string
	for _, file := range w.dotted {
		for _, name := range names {
			dir, ok := strings.CutSuffix(file, "/"+name)
			if ok && !slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool { return part == "testdata" || part == "node_modules" }) {
				dirs = append(dirs, filepath.Join(w.dir, filepath.FromSlash(dir)))
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// baseCopy reads the same files as an earlier commit had them.
type baseCopy struct {
	*workingCopy
	tree repo.Tree
	// read is readEarlier, once for each file.
	read reader
	// list returns the names that a folder had.
	list func(dir string) []string
	// manifest is what manifestText declared, and values reads the other files of that time.
	manifest     *manifest.Manifest
	manifestText []byte
	values       *feature.Files
	// postures has those that were asked for, by agent and folder.
	postures map[[2]string]posture.Posture
	// err is the first failure of git.
	err error
}

func openBase(ctx context.Context, w *workingCopy, revision string) (*baseCopy, error) {
	commit, err := w.repo.Revision(ctx, revision)
	if err != nil {
		return nil, hint.Wrap(err, "--base needs that commit in this clone; a shallow one may lack it")
	}
	tree, err := w.repo.Open(ctx, commit)
	b := &baseCopy{workingCopy: w, tree: tree, postures: map[[2]string]posture.Posture{}}
	b.read = remembering(b.readEarlier)
	b.list = func(dir string) []string {
		folder, err := w.repo.Name(dir)
		if err != nil {
			return nil
		}
		names, err := w.repo.Entries(ctx, commit, folder)
		if err != nil {
			b.err = err
		}
		return names
	}
	return b, err
}

// readEarlier returns a file's earlier contents. If the file is a link, then it must
// have been the same link, and those of its target count.
func (b *baseCopy) readEarlier(file string) ([]byte, error) {
	name, err := b.repo.Name(file)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	target, err := b.repo.Resolve(file)
	if err != nil || !b.linksUnchanged(name) {
		return nil, fs.ErrNotExist
	}
	data, err := b.tree.Read(target)
	notGitsFault := []error{nil, fs.ErrNotExist, repo.ErrFolder, repo.ErrTooLarge, repo.ErrNotRegular}
	if !slices.ContainsFunc(notGitsFault, func(cause error) bool { return errors.Is(err, cause) }) {
		b.err = err
	}
	return data, err
}

func (b *baseCopy) linksUnchanged(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if target, err := os.Readlink(b.repo.Path(name)); err == nil {
			if before, _ := b.tree.Read(name); string(before) != filepath.ToSlash(target) {
				return false
			}
		}
	}
	return true
}

// posture returns what an agent that starts in dir made of the earlier files.
func (b *baseCopy) posture(agent agents.Agent, dir string) posture.Posture {
	key := [2]string{agent.Info().ID, dir}
	if p, ok := b.postures[key]; ok {
		return p
	}
	site := b.site(dir)
	main, _ := agent.File(site.Host, agents.Project)
	listNow := site.List
	site.Read = b.read
	// Folders are listed as they are now, but for the file that holds the guard, which may have gone.
	site.List = func(folder string) []string {
		names := listNow(folder)
		if folder == filepath.Dir(main) && !slices.Contains(names, filepath.Base(main)) {
			names = append(names, filepath.Base(main))
		}
		return names
	}
	b.postures[key] = posture.Of(agent, site)
	return b.postures[key]
}
