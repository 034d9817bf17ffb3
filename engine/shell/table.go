package shell

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// role is what an operand or an option means to its program.
type role string

// The roles of operands and of options' values.
const (
	roleText    role = "text"    // data: no rule looks into it
	roleRead    role = "read"    // a file that is read
	roleWrite   role = "write"   // a file that is created or changed
	roleReplace role = "replace" // like write, and what it held is lost
	roleDelete  role = "delete"  // a file or folder that is deleted
	roleList    role = "list"    // a folder whose names are read
	roleFill    role = "fill"    // a folder that files are put in
	roleCopy    role = "copy"    // a source, which is read and lands in "into"
	roleMove    role = "move"    // like copy, and it is deleted
	roleInto    role = "into"    // the destination of copy and move
	roleArchive role = "archive" // written with -c, -r or -u, and read otherwise
	roleUpload  role = "upload"  // data, or a file to read as @FILE, NAME=@FILE or NAME=<FILE
	roleRev     role = "rev"     // a file to read, or git's REVISION:FILE
	roleDir     role = "dir"     // the folder that the program changes to
	roleURL     role = "url"     // a URL or a host
	roleSkip    role = "skip"    // this and all later words are data
	roleSub     role = "sub"     // a subcommand, which may have a line of its own

	roleCommand role = "command" // this and all later words are a command
	roleLine    role = "line"    // this and all later words, joined, are a script
	roleScript  role = "script"  // a shell script
	roleSource  role = "source"  // a file with a shell script; stdin if there is none
	roleProgram role = "program" // likewise, in another language
	roleCode    role = "code"    // text in another language, in place of the program
	roleModule  role = "module"  // a module to run in place of the program
	roleSQL     role = "sql"     // statements for a database
	roleSQLFile role = "sqlfile" // a file with statements
	roleEncoded role = "encoded" // a script that cannot be read
)

// The roles of options that take no value.
const (
	roleSwitch role = "switch" // none, but the next word is not its value
	roleInert  role = "inert"  // the program does nothing to its operands
	roleEdit   role = "edit"   // files that are read are written too
	roleShow   role = "show"   // operands that are text are files that are read
	roleInline role = "inline" // the source operand is the script itself
	roleStdin  role = "stdin"  // the script comes from stdin, whatever the operands
	roleGlued  role = "glued"  // none, unless one is attached, as in mysql -pSECRET

	roleRecurse role = "recurse" // it deletes or changes all that lies beneath its operands
	roleKeep    role = "keep"    // it destroys nothing: it appends, or does not overwrite
	roleMirror  role = "mirror"  // it deletes from the destination what the source lacks
	roleVerbose role = "verbose" // it prints its arguments
)

var valuelessRoles = []role{
	roleSwitch, roleInert, roleEdit, roleShow, roleInline, roleStdin, roleGlued, roleRecurse, roleKeep, roleMirror, roleVerbose,
}

func (r role) takesValue() bool { return !slices.Contains(valuelessRoles, r) }

// program is a line of the table, parsed.
type program struct {
	name     string // the first of its names
	operands []role
	repeated int  // which of operands stands for any number, or -1
	implied  role // of the working directory, where no word has that role
	options  map[string]option

	oneDash  bool // +onedash: long options have one dash, and there are no clusters
	keyed    bool // +keyed: options are written NAME=VALUE
	bundled  bool // +bundled: the first word is options even without a dash
	dashes   bool // +dashes: the words after -- are a command
	here     bool // +here: what it runs can change this shell's variables
	remote   bool // +remote: what it runs, runs on another machine
	guess    bool // +guess: what it runs is only named after its operand
	inPwsh   bool // +pwsh: its scripts are PowerShell
	isCmdlet bool // +cmdlet: its other names are aliases, in PowerShell only

	recursive bool // +tree: it deletes folders without being asked to
	harmless  bool // +keeps: what it deletes or overwrites can be had back without a snapshot
	slashed   bool // +slash: a source that ends in a slash stands for its contents
	runsTools bool // +tools: it may start a program in the table, in place of a script or subcommand
	database  bool // +sql: what it reads from stdin is statements
	dataOnly  bool // +data: its words are only printed, tested or stored
}

type option struct {
	values []role
	first  bool // it stands in for the first operand
}

const aliasPrefix = "alias "

// index finds a program by any of its names. Lines are parsed on first use, since
// the hook's process lives for one command.
var index = sync.OnceValue(func() map[string]func() *program {
	byName := make(map[string]func() *program, 4*len(programs))
	for _, line := range programs {
		parsed := sync.OnceValue(func() *program { return parseProgram(line[0], line[1], line[2]) })
		prefix := ""
		for name := range strings.SplitSeq(line[0], "|") {
			byName[prefix+name] = parsed
			if strings.Contains(line[1], "+cmdlet") {
				prefix = aliasPrefix
			}
		}
	}
	return byName
})

func findProgram(name string) *program {
	if parsed := index()[name]; parsed != nil {
		return parsed()
	}
	return nil
}

func parseProgram(names, operands, options string) *program {
	p := &program{repeated: -1, options: map[string]option{}}
	p.name, _, _ = strings.Cut(names, "|")
	traits := map[string]*bool{
		"+onedash": &p.oneDash, "+keyed": &p.keyed, "+bundled": &p.bundled, "+dashes": &p.dashes, "+here": &p.here,
		"+remote": &p.remote, "+guess": &p.guess, "+pwsh": &p.inPwsh, "+cmdlet": &p.isCmdlet,
		"+tree": &p.recursive, "+keeps": &p.harmless, "+slash": &p.slashed, "+tools": &p.runsTools, "+sql": &p.database, "+data": &p.dataOnly,
	}
	for field := range strings.FieldsSeq(operands) {
		if trait := traits[field]; trait != nil {
			*trait = true
			continue
		}
		if name, ok := strings.CutPrefix(field, ".="); ok {
			p.implied = role(name)
			continue
		}
		name, repeats := strings.CutSuffix(field, "...")
		if repeats {
			p.repeated = len(p.operands)
		}
		p.operands = append(p.operands, role(name))
	}
	if p.isCmdlet {
		options += " " + commonParameters
	}
	for field := range strings.FieldsSeq(options) {
		flags, roles, found := strings.Cut(field, "=")
		if !found {
			roles = string(roleText)
		}
		var o option
		roles, o.first = strings.CutSuffix(roles, "!")
		for name := range strings.SplitSeq(roles, "+") {
			o.values = append(o.values, role(name))
		}
		for name := range strings.SplitSeq(flags, ",") {
			p.options[name] = o
		}
	}
	return p
}

// option returns what a flag means. PowerShell takes any beginning of a
// parameter's name; the shortest name that fits is as good a guess as any.
func (p *program) option(name string) (option, bool) {
	o, ok := p.options[name]
	abbreviates := p.isCmdlet || p.inPwsh
	if ok || !abbreviates || name == "" {
		return o, ok
	}
	best := ""
	for full := range p.options {
		better := best == "" || cmp.Or(len(full)-len(best), strings.Compare(full, best)) < 0
		if better && strings.HasPrefix(full, name) {
			best = full
		}
	}
	return p.options[best], best != ""
}

// roleAt returns the role of operand i of n.
func (p *program) roleAt(i, n int) role {
	after := len(p.operands) - p.repeated - 1
	switch {
	case p.repeated < 0 || i < p.repeated:
		if i < len(p.operands) {
			return p.operands[i]
		}
		return roleText
	case i >= n-after && n > after:
		return p.operands[len(p.operands)-(n-i)]
	}
	return p.operands[p.repeated]
}

func (p *program) has(r role) bool { return slices.Contains(p.operands, r) }

// wraps reports whether the program's operands are another command.
func (p *program) wraps() bool { return p.has(roleCommand) || p.has(roleLine) }
