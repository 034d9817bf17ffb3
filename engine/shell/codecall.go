package shell

import "strings"

// callEffect is what a call in Python or JavaScript does with its first argument.
type callEffect int

const (
	runsCommand callEffect = iota + 1
	deletesTree
	deletesFile
	opensFile // the second argument is a mode
	readsFile
	writesFile
	appendsToFile
	runsSQL
	copiesFile // the second argument is the destination
	movesFile  // likewise
	changesDir
)

// effectOf knows the usual calls, by the last parts of their names. The code is
// asked for a module's name where a call's own name says too little.
func effectOf(receiver, name, code string) callEffect {
	switch name {
	case "system", "popen":
		if receiver == "os" || receiver == "" {
			return runsCommand
		}
	case "run", "call", "check_call", "check_output", "Popen", "getoutput", "getstatusoutput":
		if receiver != "db" && strings.Contains(code, "subprocess") {
			return runsCommand
		}
		return runsSQL
	case "exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync":
		if receiver != "db" && strings.Contains(code, "child_process") {
			return runsCommand
		}
		return runsSQL
	case "chdir":
		return changesDir
	case "rmtree":
		return deletesTree
	case "remove":
		if receiver == "os" {
			return deletesFile
		}
	case "unlink", "unlinkSync", "rm", "rmSync", "rmdir", "rmdirSync":
		return deletesFile
	case "copy", "copy2", "copyfile":
		if strings.Contains(code, "shutil") {
			return copiesFile
		}
	case "move":
		if strings.Contains(code, "shutil") {
			return movesFile
		}
	case "replace", "rename":
		if receiver == "os" {
			return movesFile
		}
	case "copyFile", "copyFileSync":
		return copiesFile
	case "renameSync":
		return movesFile
	case "open", "openSync":
		return opensFile
	case "read_text", "read_bytes", "readFile", "readFileSync", "createReadStream":
		return readsFile
	case "write_text", "write_bytes", "writeFile", "writeFileSync", "createWriteStream":
		return writesFile
	case "appendFile", "appendFileSync":
		return appendsToFile
	case "query", "execute", "executescript", "prepare", "raw", "unsafe", "$executeRawUnsafe", "$queryRawUnsafe":
		return runsSQL
	}
	return 0
}
