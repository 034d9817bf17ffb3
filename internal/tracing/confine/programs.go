package confine

import (
	"slices"
	"strings"
)

// names is a set of words, separated by spaces.
type names string

func (n names) has(word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+string(n)+" ", " "+word+" ")
}

func (n names) list() []string { return strings.Fields(string(n)) }

// Programs, by how they can put a file's contents before the model.
const (
	// Filters print the files that they name. With none, they only work on their input.
	filters names = "cat gcat tac nl head tail ghead gtail cut sort shuf uniq rev fold fmt expand pr paste join comm column " +
		"grep egrep fgrep ggrep rg sed gsed awk gawk mawk nawk jq gojq jaq base64 base32 basenc iconv xxd od hexdump hd strings " +
		"get-content select-string import-csv"
	// Viewers are refused whatever their arguments.
	viewers names = "less more most bat batcat view pygmentize glow ag ack ugrep ug pt sift ast-grep sg semgrep findstr look ptx " +
		"zcat gzcat zless zmore zgrep bzcat bzgrep xzcat xzgrep zstdcat lz4cat unexpand colrm yq xq dasel mlr xmllint pandoc pdftotext " +
		"rgrep pcregrep pcre2grep rga zegrep zfgrep zdiff wdiff icdiff ccat highlight csvlook " +
		"diff diff3 sdiff colordiff vimdiff delta difft cmp vi vim nvim nano emacs ed ex pico micro hx tig gitk m4 cpp format-hex"
	// Copiers have other uses, but can be told to print a file that they read.
	copiers names = "dd gdd dcfldd pv tar gtar bsdtar cpio zip unzip 7z 7za 7zz gzip gunzip bzip2 bunzip2 xz unxz zstd lz4 brotli " +
		"split csplit tsort curl wget lynx w3m links openssl gpg age sqlite duckdb xargs"
	// Formatters print the file that they format, unless one of formatterFlags has them rewrite or only check it.
	formatters     names = "gofmt goimports gofumpt prettier clang-format shfmt"
	formatterFlags names = "w write i l list-different c check n dry-run"
	// Feeders add file names of their own to the command that they run.
	feeders names = "fd fdfind parallel"
	// Runtimes run code that may read anything.
	runtimes names = "python pypy py ipython node nodejs deno bun tsx ts-node perl ruby irb php lua luajit tclsh expect guile " +
		"julia r rscript osascript groovy scala kotlin jshell swift elixir escript awk gawk mawk nawk"
	shells names = "sh bash dash zsh ksh mksh ash csh tcsh fish nu source . pwsh powershell"
)

// forbidden lists readers for an agent's own rules. Those go by a command's
// first words, so they also stop a filter that only works on a pipe.
func forbidden(strict bool) [][]string {
	programs := slices.Concat(filters.list(), viewers.list())
	if strict {
		programs = slices.Concat(programs, runtimes.list(), []string{"python3"})
	}
	var commands [][]string
	for _, program := range slices.Compact(slices.Sorted(slices.Values(programs))) {
		commands = append(commands, []string{program})
	}
	for _, program := range []string{"git", "jj"} {
		system, _ := versionControl(program)
		for _, words := range system.loud {
			commands = append(commands, append([]string{program}, words...))
		}
	}
	return commands
}
