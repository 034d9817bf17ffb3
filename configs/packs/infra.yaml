description: Applying and destroying infrastructure, and deleting cloud resources, volumes and backups
default: on

rules:
  - scope: shell
    require_approval:
      - id: infra-apply
        command: "terraform|tofu|terragrunt"
        args: ["apply|destroy|force-unlock|apply-all|destroy-all"]
        unless: &dry-run {flags: ["dry-run|dryrun|help|preview-only|what-if"]}
        message: &applies Changes or destroys live infrastructure; show the plan first
      - {id: infra-apply, command: terragrunt, args: ["run|run-all|stack", "apply|destroy"], unless: *dry-run, message: *applies}
      - {id: infra-apply, command: pulumi, args: ["up|update|destroy|down"], unless: *dry-run, message: *applies}
      - {id: infra-apply, command: "cdk|aws-cdk|cdktf|sam|serverless|sls|sst|azd", args: ["deploy|destroy|delete|remove|down"], unless: *dry-run, message: *applies}
      - id: infra-state
        command: "terraform|tofu|terragrunt|pulumi"
        args: ["state|workspace|stack", "rm|push|delete"]
        unless: *dry-run
        message: Loses the record of live resources; keep a copy of the state first

      - id: kubectl-delete
        command: "kubectl|oc"
        args: ["delete|drain"]
        unless: *dry-run
        message: &cluster Removes running workloads or their data; see what would go with --dry-run=server
      - {id: kubectl-delete, command: "kubectl|oc", args: ["apply|replace"], flags: ["prune|force"], unless: *dry-run, message: *cluster}
      - {id: kubectl-delete, command: "kind|minikube|kops|colima", args: [delete], unless: *dry-run, message: &whole-cluster Deletes a whole cluster or virtual machine with its volumes; stopping it keeps them}
      - {id: kubectl-delete, command: minikube, args: [kubectl, "delete|drain"], unless: {pattern: "* --dry-run*"}, message: *cluster}
      - {id: kubectl-delete, command: k3d, args: [cluster, delete], unless: *dry-run, message: *whole-cluster}
      - id: helm-uninstall
        command: "helm|helmfile|flux"
        args: ["uninstall|delete|del|un|destroy"]
        unless: *dry-run
        message: &release Removes a release with all its resources; `helm rollback` goes back without that
      - {id: helm-uninstall, command: argocd, args: [app, delete], unless: *dry-run, message: *release}
      - {id: helm-uninstall, command: docker, args: [stack, "rm|remove|down"], unless: *dry-run, message: *release}
      - {id: helm-uninstall, command: nomad, args: ["job|stop"], pattern: "* -purge *", message: *release}

      - id: cloud-delete
        command: aws
        args: ["*", "delete-*|admin-delete-*|terminate-*|batch-delete-*|deregister-*|purge-*|schedule-key-deletion|close-account"]
        # After these verbs, such a word is a resource's name.
        unless: [*dry-run, {args: [s3]}, &aws-help {pattern: "* help"}, {args: ["*", "help|get-*|list-*|describe-*|create-*|update-*|invoke|tail|filter-*"]}]
        message: &cloud Deletes a cloud resource with its data; list or describe it first
      - {id: cloud-delete, command: aws, args: [s3, "rm|rb"], unless: [*dry-run, *aws-help], message: *cloud}
      - {id: cloud-delete, command: "aws|gcloud", args: ["s3|storage", "sync|rsync"], flags: ["delete|delete-unmatched-destination-objects"], unless: *dry-run, message: *cloud}
      - {id: cloud-delete, command: "gcloud|az|doctl|hcloud|linode-cli|oci|scw", args: ["*", "delete|delete-batch|destroy|purge|terminate|rm"], unless: [*dry-run, {args: ["config|help"]}], message: *cloud}
      - {id: cloud-delete, command: az, args: [storage, remove], unless: *dry-run, message: *cloud}
      - {id: cloud-delete, command: "azcopy|mc|s5cmd", args: ["rm|rb|remove"], unless: [*dry-run, {args: [alias]}], message: *cloud}
      - {id: cloud-delete, command: "s3cmd|s5cmd|mc|azcopy", args: ["sync|mirror"], flags: ["delete-removed|remove|delete-destination"], unless: *dry-run, message: *cloud}
      - {id: cloud-delete, command: "gsutil|s3cmd|rclone|eksctl", args: ["rm|rb|del|delete|deletefile|purge"], unless: *dry-run, message: *cloud}
      - {id: cloud-delete, command: gsutil, args: [rsync], flags: [d], unless: {flags: [n]}, message: *cloud}
      - {id: cloud-delete, command: rclone, args: [sync], unless: {flags: ["n|dry-run|help"]}, message: Deletes from the destination what the source lacks; `rclone copy` deletes nothing}
      - {id: cloud-delete, command: "fly|flyctl", args: ["apps|app|volumes|volume|machine|machines|postgres|pg|mpg|redis", "destroy|delete|rm|remove"], unless: *dry-run, message: *cloud}
      - id: cloud-delete
        command: "heroku|vercel|netlify|firebase|wrangler|railway|fly|flyctl|vagrant"
        args: ["destroy|delete|remove|rm|*:destroy|*:delete"]
        unless: *dry-run
        message: *cloud
      - {id: cloud-delete, command: "wrangler|supabase|vercel|railway", args: ["r2|kv|project|projects|volume|alias|domains|dns", "delete|rm|remove"], unless: *dry-run, message: *cloud}

      - id: container-volumes
        command: "docker|podman|nerdctl"
        args: [volume, "rm|remove|prune"]
        unless: *dry-run
        message: &volumes Deletes volumes, where databases keep their data; containers can go without them
      - {id: container-volumes, command: "docker|podman|nerdctl", args: [system, prune], flags: [volumes], unless: *dry-run, message: *volumes}
      - {id: container-volumes, command: "docker|podman|nerdctl", args: [compose, down], flags: ["v|volumes"], unless: *dry-run, message: *volumes}
      - {id: container-volumes, command: "docker-compose|podman-compose", args: [down], flags: ["v|volumes"], unless: *dry-run, message: *volumes}
      - {id: container-volumes, command: "docker|podman|nerdctl|docker-compose|podman-compose", args: [rm], flags: ["v|volumes"], unless: *dry-run, message: *volumes}
      - id: container-volumes
        command: "docker|podman|nerdctl"
        args: ["container|compose", "rm|remove"]
        flags: ["v|volumes"]
        unless: [*dry-run, {args: ["*", "run|exec|create"]}] # There, -v mounts a volume.
        message: *volumes
      - {id: container-volumes, command: podman, args: [system, reset], unless: *dry-run, message: *volumes}

      - id: prune-backups
        command: "restic|borg|rustic"
        args: ["forget|prune|delete"]
        unless: {flags: ["n|dry-run|help"]}
        message: &backups Deletes backups; see which with --dry-run
      - {id: prune-backups, command: "kopia|velero", args: ["snapshot|backup", "delete|expire"], unless: *dry-run, message: *backups}
      - {id: prune-backups, command: "duplicity|tmutil|pgbackrest|wal-g", args: ["remove-*|delete*|expire|thinlocalsnapshots"], unless: *dry-run, message: *backups}
      - {id: prune-backups, command: "zfs|zpool", args: [destroy], unless: {flags: [n]}, message: Destroys a dataset or its snapshots; see what would go with -nv}
      - {id: prune-backups, command: btrfs, args: ["sub*", "del*"], unless: *dry-run, message: &subvolume Deletes a volume or a snapshot with all its files}
      - {id: prune-backups, command: "lvremove|vgremove", unless: {flags: ["t|test|help"]}, message: *subvolume}

      # On a server, no snapshot can be taken and other people notice.
      - id: server-stop
        via: ssh
        command: "docker|docker-compose|podman"
        args: ["down|stop|kill|rm"]
        message: &stops Stops services on a server; check first who depends on them
      - {id: server-stop, via: ssh, command: "docker|podman", args: [compose, "down|stop|kill"], message: *stops}
      - {id: server-stop, via: ssh, command: "systemctl|service|pm2|supervisorctl", args: ["stop|disable|mask|delete|reboot|poweroff"], message: *stops}
      - {id: server-stop, via: ssh, command: "reboot|shutdown|poweroff|halt", message: *stops}
      - {id: server-edit, via: ssh, command: sed, flags: ["i|in-place"], unless: {pattern: "* -i.*"}, message: "Overwrites a file on a server, with no copy; use -i.bak"}
      - {id: server-edit, via: ssh, command: git, args: ["checkout|restore", ".|./|:/"], unless: {flags: [staged]}, message: "Discards the changes made on a server, with no copy; use `git stash`"}
      - id: server-delete
        via: &servers "ssh|gcloud|kubectl|oc"
        command: rm
        flags: ["r|R|recursive"]
        unless: {words: "-r /tmp/?*"}
        message: &deletes Deletes many files on a server, where no copy is kept; move them aside instead
      - {id: server-delete, via: *servers, command: find, flags: [delete], unless: {words: "/tmp|/tmp/* ..."}, message: *deletes}
