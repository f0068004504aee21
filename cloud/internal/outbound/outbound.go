// Package outbound makes the cloud's signed HTTP calls to providers and webhooks.
package outbound

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/boomgate/boomgate/internal/signing"
)

const (
	maxURL    = 2048
	maxAnswer = 64 << 10
	// connectWithin ends a dial or a handshake, which a transport lets outlive its request.
	connectWithin = 10 * time.Second
)

// CheckURL reports whether a destination may have this URL. Where its name leads is checked at each connection.
func CheckURL(text string) error {
	address, err := url.Parse(text)
	switch {
	case len(text) > maxURL:
		return fmt.Errorf("it is over the limit of %d bytes", maxURL)
	case err != nil, address.Scheme != "http" && address.Scheme != "https", address.Hostname() == "":
		return errors.New(`it must look like "https://host/path"`)
	case address.User != nil:
		return errors.New("it must not hold credentials: requests are signed")
	}
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil {
		return checkAddress(ip)
	}
	return nil
}

// metadata is where large hosts serve machine credentials outside the link-local range, and that range as NAT64 reaches it.
var metadata = []netip.Prefix{
	netip.MustParsePrefix("fd00:ec2::/32"), netip.MustParsePrefix("100.100.100.200/32"), netip.MustParsePrefix("64:ff9b::169.254.0.0/112"),
}

// checkAddress refuses link-local addresses, where hosting platforms hand out credentials.
func checkAddress(ip netip.Addr) error {
	ip = ip.Unmap().WithZone("")
	if ip.IsLinkLocalUnicast() || ip.IsMulticast() || ip.IsUnspecified() || slices.ContainsFunc(metadata, func(p netip.Prefix) bool { return p.Contains(ip) }) {
		return fmt.Errorf("%s is link-local or no host's own address, and is never called", ip)
	}
	return nil
}

// checkDial runs after the name is resolved, so a name that changes its address gains nothing.
func checkDial(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return checkAddress(to.Addr())
}

// NewTransport returns a transport that dials no link-local address. It uses no proxy, which would dial for it.
func NewTransport() *http.Transport {
	return &http.Transport{
		DialContext:            (&net.Dialer{Control: checkDial, Timeout: connectWithin}).DialContext,
		TLSHandshakeTimeout:    connectWithin,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxAnswer,
		DisableCompression:     true,
	}
}

// Answer is a destination's reply.
type Answer struct {
	Status     int
	Body       []byte
	RetryAfter string
}

// Post makes one signed call. It follows no redirect.
func Post(ctx context.Context, through http.RoundTripper, url string, secret signing.Secret, id string, body []byte) (Answer, error) {
	request, err := secret.Post(ctx, url, id, body)
	if err != nil {
		return Answer{}, err
	}
	request.Header.Set("User-Agent", "boomgate-cloud")
	response, err := through.RoundTrip(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	answer := Answer{Status: response.StatusCode, RetryAfter: response.Header.Get("Retry-After")}
	answer.Body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return answer, err
}

// Err is nil for a 2xx, and otherwise quotes the answer.
func (a Answer) Err() error {
	if a.Status/100 == 2 {
		return nil
	}
	return fmt.Errorf("it answered %d %s %.200q", a.Status, http.StatusText(a.Status), strings.TrimSpace(string(a.Body)))
}

// Refuses reports whether the answer is a no for good. A 401 or a 404 is not:
// a wrong secret or a bad release is soon mended, and must not turn payments into refunds.
func (a Answer) Refuses() bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusConflict, http.StatusGone, http.StatusUnprocessableEntity}, a.Status)
}

// Overloaded reports whether the answer asks for less, and how long it asks to be left alone.
func (a Answer) Overloaded(now time.Time) (time.Duration, bool) {
	if seconds, err := strconv.ParseUint(a.RetryAfter, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if until, err := http.ParseTime(a.RetryAfter); err == nil {
		return until.Sub(now), true
	}
	return 0, a.Status == http.StatusTooManyRequests
}
