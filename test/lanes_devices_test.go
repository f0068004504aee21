package test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/sim/hardware"
)

func TestPicturesAreKeptAndServed(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t)
	film := g.startWithPictures()
	awaitPicture := func(path func() string, want []byte) {
		t.Helper()
		eventually(t, func() error {
			got := call(t, g.Client, http.MethodGet, path(), "")
			return same("a JPEG, and the camera's", []bool{got.header.Get("Content-Type") == "image/jpeg", got.body == string(want)}, []bool{true, true})
		})
	}
	atEntry := film("in", "AB123", redPaint)
	g.awaitCar("in", "AB123", "admitted")
	atExit := film("out", "AB123", bluePaint)
	g.awaitCar("out", "AB123", "unpaid")
	awaitPicture(func() string { return g.lane("out").Car.Picture }, atExit)
	pictures := g.stayPath("AB123") + "/pictures/"
	for _, side := range []string{"exit", "roof"} {
		call(t, g.Client, http.MethodGet, pictures+side, "").wantProblem(http.StatusNotFound, "no such picture")
	}

	g.takeCash("AB123", fee).want(http.StatusOK)
	g.awaitCar("out", "AB123", "paid")
	must(t, g.Stop())
	g.start()
	awaitPicture(func() string { return pictures + "entry" }, atEntry)
	awaitPicture(func() string { return pictures + "exit" }, atExit)
}

func TestSignFollowsACarFromFeeToFarewell(t *testing.T) {
	t.Parallel()
	g := newLoneGate(t, `language = "zh"`)
	sign, err := hardware.NewSign(filepath.Join(g.Dir, "sign"))
	must(t, err)
	t.Cleanup(func() { sign.Close() })
	g.wire("out", `sign = { driver = "led", port = "sign", voice = true }`)
	g.start()
	awaitSign := func(texts ...string) {
		t.Helper()
		eventually(t, func() error { return contains("the sign", strings.Join(sign.Lines(), "\n"), texts...) })
	}
	awaitSign("出口")
	g.enter("京A12345")
	g.drive("out", "京A12345", "unpaid")
	awaitSign("京A12345", "5.00", "请缴费")
	eventually(t, func() error { return contains("the speech", strings.Join(sign.Spoken(), "\n"), "请缴费") })

	must(t, sign.Unplug())
	g.takeCash("京A12345", fee).want(http.StatusOK)
	must(t, same("the arm, with no sign", g.awaitCar("out", "京A12345", "paid").Arm, "lifted"))
	g.awaitAlarms("sign")
	must(t, sign.Plug())
	awaitSign("京A12345", "请通行")
	g.awaitAlarms()
}
