package shell

import (
	"path"
	"slices"
	"strings"
)

// sideLosses records the files that a copier or an archiver destroys because of a flag.
func (inv *invocation) sideLosses() {
	var removed []word
	switch name := inv.spec.name; {
	case len(inv.operands) == 0:
	case name == "rsync" && inv.hasAnyFlag("remove-source-files", "remove-sent-files") && !inv.mode(roleKeep):
		removed = inv.operands[:len(inv.operands)-1]
	case name == "tar" && inv.hasAnyFlag("remove-files"):
		removed = inv.operands
	case name == "zip" && inv.hasAnyFlag("m", "move"):
		removed = inv.operands[1:]
	case name == "gzip" && inv.hasAnyFlag("f", "force") && !inv.hasAnyFlag("c", "stdout", "to-stdout", "t", "test", "l", "list"):
		inv.forcedOutputs()
	}
	inv.unpackLoss()
	for _, v := range removed {
		if !isRemotePath(v.text) {
			inv.addFile(v, Delete).Tree = true
			loss := inv.addLoss(Deleted, v)
			loss.Tree, loss.Partial = true, true
		}
	}
}

// unpackLoss records the folder in which an archive replaces files without asking.
// Only the archive knows their names.
func (inv *invocation) unpackLoss() {
	folder, _ := inv.filledFolder()
	var replaces bool
	switch inv.spec.name {
	case "tar":
		replaces = inv.extracts() && !inv.hasAnyFlag("k", "keep-old-files", "skip-old-files")
	case "unzip":
		replaces = inv.hasAnyFlag("o")
	case "7z":
		replaces = slices.Contains([]string{"x", "e"}, inv.operandOr(0, "")) && inv.hasAnyFlag("y", "aoa")
		if named := slices.IndexFunc(inv.argv, func(v word) bool { return strings.HasPrefix(v.text, "-o") }); named >= 0 {
			folder = inv.argv[named].cut(len("-o"))
		}
	case "expand-archive":
		replaces = inv.hasAnyFlag("force")
	}
	if replaces {
		loss := inv.addLoss(Overwritten, folder)
		loss.Tree, loss.Search, loss.Partial, loss.InPlace = true, true, true, true
	}
}

// extracts reports whether tar writes an archive's files to the disk.
func (inv *invocation) extracts() bool {
	return inv.spec.bundled && inv.hasAnyFlag("x", "extract", "get") && !inv.hasAnyFlag("O", "to-stdout")
}

// forcedOutputs records what gzip -f and its kin overwrite.
func (inv *invocation) forcedOutputs() {
	if named := inv.flagValues("o"); named != nil {
		for _, u := range inv.uses {
			if u.role == roleWrite {
				inv.addLoss(Overwritten, u.word)
			}
		}
		return
	}
	suffixes := map[string]string{"gzip": ".gz", "bzip2": ".bz2", "xz": ".xz", "zstd": ".zst", "lz4": ".lz4", "brotli": ".br"}
	suffix, packs := suffixes[inv.Name]
	packs = packs && !inv.hasAnyFlag("d", "decompress", "uncompress")
	rename := func(name string) string {
		extension := path.Ext(name)
		switch {
		case name == "":
			return ""
		case packs:
			return name + suffix
		case extension == ".tgz" || extension == ".tbz2" || extension == ".txz":
			return strings.TrimSuffix(name, extension) + ".tar"
		}
		return strings.TrimSuffix(name, extension)
	}
	for _, v := range inv.operands {
		if v.text != "-" && rename(v.text) != "" {
			v.text, v.glob = rename(v.text), rename(v.glob)
			inv.addFile(v, Write)
			inv.addLoss(Overwritten, v)
		}
	}
}
