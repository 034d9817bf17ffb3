package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func ExampleAnalyze() {
	script := Analyze(`cd api && timeout 5 grep -e "$KEY" .env > ~/found`, Options{Dir: "/src", Home: "/home/you"})
	for _, c := range script.Commands {
		fmt.Println(c.Text())
		for _, f := range c.Files {
			fmt.Println(" ", f.Action, f.Path)
		}
	}
	// Output:
	// cd api
	// timeout 5 grep -e $KEY .env
	//   write /home/you/found
	// grep -e $KEY .env
	//   read /src/api/.env
}

func TestTable(t *testing.T) {
	roles := append([]role{
		roleText, roleRead, roleWrite, roleDelete, roleList, roleFill, roleCopy, roleMove, roleInto, roleArchive, roleUpload,
		roleRev, roleDir, roleURL, roleSkip, roleSub, roleCommand, roleLine, roleScript, roleSource, roleProgram, roleCode,
		roleEncoded, roleReplace, roleModule, roleSQL, roleSQLFile,
	}, valuelessRoles...)
	for _, line := range programs {
		p := parseProgram(line[0], line[1], line[2])
		used := append([]role{cmp.Or(p.implied, roleText)}, p.operands...)
		for _, o := range p.options {
			used = append(used, o.values...)
		}
		for _, r := range used {
			if !slices.Contains(roles, r) {
				t.Errorf("%s: unknown role %q", p.name, r)
			}
		}
		for i, name := range strings.Split(line[0], "|") {
			if i > 0 && p.isCmdlet {
				name = aliasPrefix + name
			}
			if findProgram(name).name != p.name {
				t.Errorf("%s is on two lines", name)
			}
			if end := strings.LastIndexByte(name, ' '); end > 0 && !p.isCmdlet {
				if parent := findProgram(name[:end]); parent == nil || parent.name != name[:end] || !parent.has(roleSub) {
					t.Errorf("%s: no line with subcommands starts with %q", name, name[:end])
				}
			}
		}
	}
}
