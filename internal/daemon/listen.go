package daemon

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/base/hint"
)

// address is where the server listens, and the names that it goes by.
type address struct {
	net.Listener
	own    string // the URL for commands on this machine
	public string // the URL for everybody else
	hosts  []string
	// local is true when nobody but this machine reaches the server, not even through a proxy.
	local bool
	// secure is nil without TLS.
	secure *tls.Config
	// served is true once a server has answered here.
	served bool
}

// accepting returns the listener that a web server takes its connections from.
func (at *address) accepting(room *budget) net.Listener {
	listener := room.limit(at.Listener)
	if at.secure != nil {
		return tls.NewListener(listener, at.secure)
	}
	return listener
}

// ParseURL reads the value of --url, which may be empty.
func ParseURL(text string) (*url.URL, error) {
	public, err := url.Parse(text)
	if text != "" && (err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" || len(public.Path) > 1) {
		return nil, fmt.Errorf("--url must be an address such as https://vanzik.example.com, not %q", text)
	}
	return public, nil
}

func listen(opts Options) (*address, error) {
	public, err := ParseURL(opts.URL)
	if err != nil {
		return nil, err
	}
	var secure *tls.Config
	if opts.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(opts.TLSCert, opts.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("cannot use the certificate %s with the key %s: %w", opts.TLSCert, opts.TLSKey, err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}
	}
	bind := strings.Trim(cmp.Or(opts.Bind, "127.0.0.1"), "[]")
	listener, err := net.Listen("tcp", net.JoinHostPort(bind, strconv.Itoa(opts.Port)))
	if err != nil {
		return nil, hint.Wrap(err, "choose another port with --port (0 picks a free one), or another address with --bind")
	}
	bound := *listener.Addr().(*net.TCPAddr)
	at := &address{Listener: listener, local: bound.IP.IsLoopback() && opts.URL == ""}
	if !bound.IP.IsLoopback() {
		machine, _ := os.Hostname()
		at.hosts = []string{strings.ToLower(machine), strings.ToLower(bind)}
		if secure == nil && public.Scheme != "https" {
			opts.Log.Warn("keys and commands cross the network unencrypted; use --tls-cert, or a TLS proxy with --url")
		}
	}
	if bound.IP.IsUnspecified() {
		if opts.URL == "" {
			opts.Log.Warn("links to approvals will lead to 127.0.0.1; give the address that people use with --url")
		}
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	at.own = "http://" + bound.String()
	at.public = cmp.Or(opts.URL, at.own)
	if secure != nil {
		at.secure = secure
		at.hosts = append(at.hosts, secure.Certificates[0].Leaf.DNSNames...)
		// A certificate is for the public name, so commands here use that too.
		at.own = cmp.Or(opts.URL, "https://"+bound.String())
		at.public = at.own
	}
	if opts.URL != "" {
		at.hosts = append(at.hosts, strings.ToLower(public.Hostname()))
	}
	return at, nil
}
