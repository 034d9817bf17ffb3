package engine

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// domainPattern is a glob over host names, or a range of addresses.
type domainPattern struct {
	text      string
	glob      string
	addresses netip.Prefix
}

func compileDomain(text string) (domainPattern, error) {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return domainPattern{text: text, addresses: prefix}, nil
	}
	_, notAddress := netip.ParseAddr(strings.Trim(text, "[]"))
	switch {
	case strings.ContainsAny(text, "/@ ") || notAddress != nil && strings.Contains(text, ":"):
		return domainPattern{}, errors.New("give the host's name alone, with no scheme, port or path, or use `url`")
	case strings.HasPrefix(text, "."):
		return domainPattern{}, errors.New(`write "*` + text + `" for its subdomains`)
	}
	return domainPattern{text: text, glob: canonicalHost(strings.Trim(text, "[]"))}, nil
}

func (d domainPattern) match(host string) bool {
	if d.glob != "" {
		return wildcard(d.glob, host, false)
	}
	if host == "" || host[len(host)-1] > '9' && !strings.Contains(host, ":") {
		return false
	}
	addr, err := netip.ParseAddr(host)
	return err == nil && d.addresses.Contains(addr)
}

// hostsOf returns the host that a URL or a bare host name leads to. There are
// two where clients disagree: browsers end the host at a backslash, curl does not.
func hostsOf(address string) []string {
	rest := strings.TrimSpace(address)
	if strings.ContainsAny(rest, "\t\r\n") {
		rest = strings.Join(strings.FieldsFunc(rest, func(r rune) bool { return r == '\t' || r == '\r' || r == '\n' }), "")
	}
	if scheme, after, ok := strings.Cut(rest, ":"); ok && !strings.ContainsAny(scheme, `/\.@[?#`) {
		// Browsers need no slashes after a web scheme.
		if strings.HasPrefix(after, "/") || matchAny([]string{"http", "https", "ws", "wss", "ftp"}, scheme, true) {
			rest = after
		}
	}
	rest = strings.TrimLeft(rest, `/\`)
	var hosts []string
	for _, enders := range [...]string{`/?#\`, `/?#`} {
		host := rest
		if end := strings.IndexAny(host, enders); end >= 0 {
			host = host[:end]
		}
		host = host[strings.LastIndexByte(host, '@')+1:]
		if inner, ok := strings.CutPrefix(host, "["); ok {
			host, _, _ = strings.Cut(inner, "]")
		} else if strings.Count(host, ":") == 1 {
			host, _, _ = strings.Cut(host, ":")
		}
		hosts = append(hosts, canonicalHost(host))
		if ambiguous := strings.Contains(rest, `\`) && strings.Contains(rest, "@"); !ambiguous {
			break
		}
	}
	return slices.Compact(hosts)
}

// urlSpellings returns an address without a login and with a path, both without
// the port that its scheme implies and with it. It makes up no scheme.
func urlSpellings(address string) []string {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		scheme, rest = "", address
	}
	end := strings.IndexAny(rest+"/", "/?#")
	host, path := rest[:end], "/"+strings.TrimPrefix(rest[end:], "/")
	host = host[strings.LastIndexByte(host, '@')+1:]
	port := map[string]string{"http": ":80", "https": ":443"}[strings.ToLower(scheme)]
	start := scheme + "://" + strings.TrimSuffix(host, port)
	return []string{start + path, start + port + path}
}

// canonicalHost gives all spellings of a host one form.
func canonicalHost(host string) string {
	if plain, err := url.PathUnescape(host); err == nil {
		host = plain
	}
	host = strings.TrimRight(strings.ToLower(strings.ReplaceAll(norm.NFKC.String(host), "。", ".")), ".")
	if strings.Contains(host, ":") {
		addr, err := netip.ParseAddr(host)
		if err != nil {
			return host
		}
		return addr.WithZone("").Unmap().String()
	}
	if addr, ok := looseIPv4(host); ok {
		return addr.String()
	}
	return host
}

// looseIPv4 reads an address as inet_aton does: one to four numbers, in decimal,
// octal or hexadecimal, the last of which fills the remaining bytes.
func looseIPv4(host string) (netip.Addr, bool) {
	if host == "" || host[0] < '0' || host[0] > '9' || strings.Count(host, ".") > 3 || strings.ContainsAny(host, "_o") {
		return netip.Addr{}, false
	}
	var bytes [4]byte
	parts := strings.Split(host, ".")
	for i, part := range parts {
		width := 1
		if i == len(parts)-1 {
			width = 4 - i
		}
		n, err := strconv.ParseUint(part, 0, 8*width)
		if err != nil {
			return netip.Addr{}, false
		}
		for j := i + width - 1; j >= i; j, n = j-1, n>>8 {
			bytes[j] = byte(n & 0xff)
		}
	}
	return netip.AddrFrom4(bytes), true
}
