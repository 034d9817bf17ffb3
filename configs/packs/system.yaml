description: Services, system packages and broad kills, even without sudo
default: off

rules:
  - scope: shell
    require_approval:
      - id: services
        command: "systemctl|service|rc-service|launchctl"
        args: ["start|stop|restart|kill|enable|disable|mask|isolate|load|unload|bootstrap|bootout|kickstart|remove"]
        unless: &dry-run {flags: ["dry-run|simulate|help|version|whatif"]}
        message: &services Starts or stops a service that other programs may rely on; `status` only looks
      - {id: services, command: brew, args: [services, "start|stop|restart|kill"], unless: *dry-run, message: *services}
      - {id: services, command: "stop-service|restart-service|set-service", unless: *dry-run, message: *services}
      - {id: power, command: "shutdown|reboot|halt|poweroff|stop-computer|restart-computer", unless: *dry-run, message: &power "Ends every program, with its unsaved work"}
      - {id: power, command: systemctl, args: ["reboot|poweroff|halt|suspend|hibernate"], unless: *dry-run, message: *power}
      - id: system-packages
        command: "apt|apt-get|aptitude|dnf|yum|zypper|apk|brew|port|snap|flatpak|winget|choco|scoop"
        args: ["install|reinstall|add|uninstall|remove|rm|del|erase|purge|autoremove|upgrade|dist-upgrade|full-upgrade"]
        unless: *dry-run
        message: &packages Changes the software of the whole machine; install into the project instead
      - {id: system-packages, command: "pacman|yay|paru", flags: ["S|R|U|sync|remove|upgrade"], unless: [*dry-run, {flags: [S, "s|i|l|p"]}], message: *packages}
      - {id: system-packages, command: "npm|pnpm|bun", args: ["install|i|add|uninstall|remove|rm|update"], flags: ["g|global"], unless: *dry-run, message: *packages}
      - {id: system-packages, command: "pip|pip3", flags: [break-system-packages], unless: *dry-run, message: *packages}
      - id: broad-kill
        command: "pkill|killall|killall5"
        unless: [*dry-run, {flags: ["0|l|list"]}]
        message: &kills Ends every process of that name, the user's own included; end one by its id
      - {id: broad-kill, command: kill, pattern: "kill * -1", message: *kills}
      - {id: broad-kill, command: kill, args: ["${pid:*"], message: *kills}
      - {id: broad-kill, command: taskkill, args: ["/im|/IM"], message: *kills}
      - {id: broad-kill, command: stop-process, flags: [name], unless: *dry-run, message: *kills}
