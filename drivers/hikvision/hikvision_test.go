package hikvision

import (
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

func TestParse(t *testing.T) { parser.Test(t) }

func FuzzParse(f *testing.F) { parser.Fuzz(f) }

func car(text string) *drivers.Read {
	return &drivers.Read{Text: text, Confidence: 0.94, Track: "u-501"}
}

func unread(text string) *drivers.Read {
	return &drivers.Read{Text: text, NoPlate: true, Confidence: 0.94, Track: "u-501"}
}

func plate(text string) []string { return []string{"ZX42QRT", text} }

var parser = contract.Parser{
	Driver: config.CameraHikvision, Protocol: protocol,
	Sample: `<?xml version="1.0" encoding="UTF-8"?>
<EventNotificationAlert version="2.0" xmlns="http://www.isapi.org/ver20/XMLSchema">
<dateTime>2026-03-01T09:15:00+01:00</dateTime><eventType>ANPR</eventType>
<ANPR><licensePlate>ZX42QRT</licensePlate><direction>forward</direction><confidenceLevel>94</confidenceLevel></ANPR>
<UUID>u-501</UUID><isDataRetransmission>false</isDataRetransmission></EventNotificationAlert>`,
	Cases: []contract.Case{
		{Name: "a car", Read: car("ZX42QRT")},
		{Name: "another namespace", Edits: []string{"www.isapi.org", "www.hikvision.com"}, Read: car("ZX42QRT")},
		{Name: "prefixed names", Edits: []string{"xmlns", "xmlns:h", "<ANPR", "<h:ANPR", "</ANPR", "</h:ANPR", "EventN", "h:EventN"}, Read: car("ZX42QRT")},
		{Name: "a fractional confidence", Edits: []string{">94<", "> 94.0 <"}, Read: car("ZX42QRT")},
		{Name: "a time with no zone", Edits: []string{"09:15:00+01:00", "16:15:00"}, Read: car("ZX42QRT")},
		{Name: "a colour", Edits: plate("蓝京AZ9X87"), Read: car("京AZ9X87")},
		{Name: "two colours", Edits: plate("黄绿京A12345D"), Read: car("京A12345D")},
		{Name: "黑 as a province", Edits: plate("黑A12345"), Read: car("黑A12345")},
		{Name: "黑 as a province, after a colour", Edits: plate("蓝黑A12345"), Read: car("黑A12345")},
		{Name: "黑 as both", Edits: plate("黑黑A12345"), Read: car("黑A12345")},
		{Name: "Thai", Edits: plate("1กข2345"), Read: car("1กข2345")},
		{Name: "GBK", Keys: "charset = 'gbk'", Edits: append(plate("\xC0\xB6\xC2\xB3A12345"), "UTF-8", "GB2312"), Read: car("鲁A12345")},
		{Name: "umlauts", Edits: append(plate("LOAB12"), "</ANPR>", "<originalLicensePlate>LÖAB12</originalLicensePlate></ANPR>"), Read: car("LÖAB12")},
		{Name: "no plate", Edits: plate("noPlate"), Read: unread("noPlate")},
		{Name: "not read", Edits: plate("unknown"), Read: unread("unknown")},
		{Name: "a real plate UNKNOWN", Edits: plate("UNKNOWN"), Read: car("UNKNOWN")},
		{Name: "deeper elements of the same names", Edits: []string{"</ANPR>", "<more><licensePlate>NO1</licensePlate><direction>reverse</direction></more></ANPR>"}, Read: car("ZX42QRT")},
		{Name: "reversing", Edits: []string{"forward", "reverse"}, Read: &drivers.Read{Text: "ZX42QRT", Confidence: 0.94, Track: "u-501", Leaving: true}},
		{Name: "a camera that reads rear plates", Keys: "leaving = 'forward'", Edits: []string{"forward", "reverse"}, Read: car("ZX42QRT")},
		{Name: "a retransmission", Edits: []string{"false", "true"}, Kind: push.Stored},
		{Name: "only pictures", Edits: plate(""), Kind: push.MorePictures},
		{Name: "a heartbeat", Edits: []string{">ANPR<", ">heartBeat<"}, Kind: push.Alive},
		{Name: "another event", Edits: []string{">ANPR<", ">videoloss<"}, Kind: push.Alive},
		{Name: "an entity", Edits: append(plate("&p;"), "?>", `?><!DOCTYPE a [<!ENTITY p "AB123">]>`), Error: "not an ISAPI"},
		{Name: "JSON", Document: `{"eventType":"ANPR"}`, Error: "not an ISAPI"},
	},
}
