package client

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/settingsedit"
)

// authorityFile returns where the certificates of private authorities are kept.
// A variable would not do: an agent that starts from the desktop has none of the shell's.
func authorityFile(endpoint state.Endpoint) string { return endpoint.Dir.Path(state.AuthorityFile) }

// trust adds the private authorities to the system's. It returns nil if there are none.
func trust(endpoint state.Endpoint) *tls.Config {
	if !strings.HasPrefix(endpoint.URL, "https:") {
		return nil
	}
	var roots *x509.CertPool
	for _, file := range []string{authorityFile(endpoint), state.Managed().Path(state.AuthorityFile)} {
		// If the file is of no use, the failed handshake names it.
		data, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		if roots == nil {
			if roots, err = x509.SystemCertPool(); err != nil {
				roots = x509.NewCertPool()
			}
		}
		if cert, err := x509.ParseCertificate(data); err == nil { // DER, as Windows exports it
			roots.AddCert(cert)
		}
		roots.AppendCertsFromPEM(settingsedit.TrimBOM(data))
	}
	if roots == nil {
		return nil
	}
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
}
