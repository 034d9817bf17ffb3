package autostart

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/local/state"
)

// manager is how one system's service manager runs the server as the user,
// with no need for administrator rights.
type manager struct {
	name string
	// file holds content while the service is registered.
	file    string
	content string
	// Each step is a list of commands. Without start and stop, the manager only
	// runs `vanzik server start` at sign-in.
	register, start, stop, unregister [][]string
	// resume starts the server for a hook, which cannot wait for a stop first.
	resume [][]string
	// busyStatus is how start fails for some seconds after stop.
	busyStatus int
	// needsDesktop is true if start fails without a graphical sign-in, as over
	// SSH. The server is then started detached.
	needsDesktop bool
}

// manager returns the service manager of s.OS, or false when it has none.
func (s Service) manager() (manager, bool) {
	switch s.OS {
	case "linux":
		return s.systemd(), true
	case "darwin":
		return s.launchd(), true
	case "windows":
		return s.windows(), true
	}
	return manager{}, false
}

// name keeps the services of different state folders apart.
func (s Service) name() string {
	if s.Dir == state.Default(s.Home) {
		return "vanzik"
	}
	sum := sha256.Sum256([]byte(s.Dir))
	return fmt.Sprintf("vanzik-%x", sum[:4])
}

func (s Service) systemd() manager {
	unit := s.name() + ".service"
	systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
	literal := strings.NewReplacer("%", "%%").Replace
	quote := func(word string) string { return literal(strconv.Quote(word)) }
	config := cmp.Or(s.Getenv("XDG_CONFIG_HOME"), filepath.Join(s.Home, ".config"))
	return manager{
		name: "systemd",
		file: filepath.Join(config, "systemd", "user", unit),
		content: `[Unit]
Description=Vanzik, the firewall for AI coding agents

[Service]
ExecStart=` + quote(s.Program) + ` server
Environment=` + quote("VANZIK_HOME="+string(s.Dir)) + `
StandardOutput=append:` + literal(s.Dir.Log()) + `
StandardError=inherit
Restart=on-failure
RestartSec=1

[Install]
WantedBy=default.target
`,
		register:   [][]string{systemctl("daemon-reload"), systemctl("enable", unit)},
		start:      [][]string{systemctl("start", unit)},
		resume:     [][]string{systemctl("start", unit)},
		stop:       [][]string{systemctl("stop", unit)},
		unregister: [][]string{systemctl("disable", unit)},
	}
}

func (s Service) launchd() manager {
	label, domain := "com.vanzik."+s.name(), "gui/"+strconv.Itoa(s.UID)
	file := filepath.Join(s.Home, "Library", "LaunchAgents", label+".plist")
	text := func(value string) string {
		var b bytes.Buffer
		_ = xml.EscapeText(&b, []byte(value)) // A buffer takes everything.
		return "<string>" + b.String() + "</string>"
	}
	return manager{
		name: "launchd",
		file: file,
		content: xml.Header + `<plist version="1.0">
<dict>
	<key>Label</key>` + text(label) + `
	<key>ProgramArguments</key><array>` + text(s.Program) + text("server") + `</array>
	<key>EnvironmentVariables</key><dict><key>VANZIK_HOME</key>` + text(string(s.Dir)) + `</dict>
	<key>StandardOutPath</key>` + text(s.Dir.Log()) + `
	<key>StandardErrorPath</key>` + text(s.Dir.Log()) + `
	<key>RunAtLoad</key><true/>
	<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
	<key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`,
		start:  [][]string{{"launchctl", "bootstrap", domain, file}},
		stop:   [][]string{{"launchctl", "bootout", domain + "/" + label}},
		resume: [][]string{{"launchctl", "kickstart", domain + "/" + label}},

		busyStatus:   5,
		needsDesktop: true,
	}
}

// windows uses the user's Run key: a true Windows service needs an
// administrator, and would not run as the user. The key carries no variables,
// so a flag names the folder. A console shows for a moment: the ways to hide it
// are those of malware, and security software reports them.
func (s Service) windows() manager {
	const key = `HKCU\Software\Microsoft\Windows\CurrentVersion\Run`
	command := `"` + s.Program + `" server start --home "` + strings.TrimRight(string(s.Dir), `\`) + `"`
	return manager{
		name:       "Windows sign-in",
		file:       s.Dir.Path("sign-in.txt"),
		content:    key + `\` + s.name() + "\r\n" + command + "\r\n",
		register:   [][]string{{"reg.exe", "add", key, "/v", s.name(), "/t", "REG_SZ", "/d", command, "/f"}},
		unregister: [][]string{{"reg.exe", "delete", key, "/v", s.name(), "/f"}},
	}
}
