package cloud

import (
	"context"
	"net"
	"net/http"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/internal/web"
)

// listen opens the address unless it is given a listener, and also returns a URL.
// It refuses a bad certificate now, and not at the first connection.
func listen(listener net.Listener, address string, https config.HTTPS) (_ net.Listener, url string, err error) {
	scheme := "http://"
	if https.CertFile != "" {
		if _, err := web.Certificate(https.CertFile, https.KeyFile); err != nil {
			return nil, "", err
		}
		scheme = "https://"
	}
	if listener == nil {
		if listener, err = web.Listen(address); err != nil {
			return nil, "", err
		}
	}
	return web.Secure(listener, https.CertFile, https.KeyFile), scheme + listener.Addr().String(), nil
}

func (c *cloud) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	return web.Serve(ctx, listener, web.Behind(c.Cloud.TrustedProxies, c.Logger, handler))
}

func (c *cloud) warnOfPlainHTTP() {
	if c.Cloud.CertFile == "" && !web.OnLoopback(c.Cloud.Listen) {
		c.Logger.Warn("passwords and tokens will cross the network in the clear; set cert_file and key_file, or listen on loopback behind an HTTPS proxy", "listen", c.Cloud.Listen)
	}
}
