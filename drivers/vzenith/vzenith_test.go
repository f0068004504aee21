package vzenith

import (
	"testing"

	"github.com/boomgate/boomgate/config"
	"github.com/boomgate/boomgate/drivers"
	"github.com/boomgate/boomgate/drivers/internal/contract"
	"github.com/boomgate/boomgate/drivers/internal/push"
)

func TestParse(t *testing.T) { parser.Test(t) }

func FuzzParse(f *testing.F) { parser.Fuzz(f) }

func car(text string) *drivers.Read { return &drivers.Read{Text: text, Confidence: 0.95, Track: "501"} }

func unread(text string) *drivers.Read {
	return &drivers.Read{Text: text, NoPlate: true, Confidence: 0.95, Track: "501"}
}

const acknowledged = `{"Response_AlarmInfoPlate":{"info":"no","plateid":501}}`

var leaving = &drivers.Read{Text: "京AZ9X87", Confidence: 0.95, Track: "501", Leaving: true}

var parser = contract.Parser{
	Driver: config.CameraVzenith, Protocol: protocol,
	Sample: `{"AlarmInfoPlate":{"deviceName":"north","result":{"PlateResult":{"license":"京AZ9X87","confidence":95,"type":1,"direction":4,
"triggerType":8,"plateid":501,"isoffline":0,"is_fake_plate":0,"timeStamp":{"Timeval":{"sec":1772352900,"usec":120000}}}}}}`,
	Cases: []contract.Case{
		{Name: "a car is acknowledged, never with ok", Read: car("京AZ9X87"), Reply: acknowledged},
		{Name: "numbers as strings", Edits: []string{":95", `:"95"`, ":501", `:"501"`, ":1772352900", `:"1772352900"`}, Read: car("京AZ9X87"), Reply: acknowledged},
		{Name: "an id cannot write the reply", Edits: []string{":501", `:"1,\"info\":\"ok\""`}, Read: &drivers.Read{Text: "京AZ9X87", Confidence: 0.95}, Reply: `{"Response_AlarmInfoPlate":{"info":"no","plateid":0}}`},
		{Name: "no plate", Edits: []string{"京AZ9X87", "_无_"}, Read: unread("_无_")},
		{Name: "no plate by type", Edits: []string{`"type":1`, `"type":31`}, Read: unread("京AZ9X87")},
		{Name: "a fake plate by type", Edits: []string{`"type":1`, `"type":29`}, Read: unread("京AZ9X87")},
		{Name: "a fake plate by flag", Edits: []string{`fake_plate":0`, `fake_plate":1`}, Read: unread("京AZ9X87")},
		{Name: "lingering", Edits: []string{`Type":8`, `Type":64`}, Kind: push.Alive, Reply: acknowledged},
		{Name: "lingering ended", Edits: []string{`Type":8`, `Type":65`}, Kind: push.Alive},
		{Name: "turned back", Edits: []string{`Type":8`, `Type":66`}, Read: leaving},
		{Name: "a direction set as leaving", Keys: "leaving = '4'", Read: leaving},
		{Name: "a stored record asks for the next", Edits: []string{`offline":0`, `offline":1`}, Kind: push.Stored, Reply: `{"Response_AlarmInfoPlate":{"ContinuePushOffline":{"plateid":501,"continue":1}}}`},
		{Name: "GBK", Keys: "charset = 'gbk'", Edits: []string{"京", "\xBE\xA9"}, Read: car("京AZ9X87")},
		{Name: "GBK 鲁", Keys: "charset = 'gbk'", Edits: []string{"京", "\xC2\xB3"}, Read: car("鲁AZ9X87")},
		{Name: "GBK 豫", Keys: "charset = 'gbk'", Edits: []string{"京", "\xD4\xA5"}, Read: car("豫AZ9X87")},
		{Name: "GBK no plate", Keys: "charset = 'gbk'", Edits: []string{"京AZ9X87", "_\xCE\xDE_"}, Read: unread("_无_")},
		{Name: "GBK taken for UTF-8", Edits: []string{"京", "\xBE\xA9"}, Error: "check charset"},
		{Name: "GBK 鲁 taken for UTF-8", Edits: []string{"京", "\xC2\xB3"}, Error: "check charset"},
		{Name: "GBK 豫 taken for UTF-8", Edits: []string{"京", "\xD4\xA5"}, Error: "check charset"},
		{Name: "UTF-8 taken for GBK", Keys: "charset = 'gbk'", Error: "check charset"},
		{Name: "bad bytes outside the plate", Edits: []string{"north", "\xB1\xB1"}, Read: car("京AZ9X87")},
		{Name: "a picture", Edits: []string{`"type"`, `"imageFile":"/9j/4A==","type"`}, Read: &drivers.Read{Text: "京AZ9X87", Confidence: 0.95, Track: "501", Picture: []byte{0xFF, 0xD8, 0xFF, 0xE0}}},
		{Name: "a damaged picture", Edits: []string{`"type"`, `"imageFile":"/9j/4A!","type"`}, Read: car("京AZ9X87")},
		{Name: "an input changed", Document: `{"AlarmGioIn":{"result":{"TriggerResult":{"source":0,"value":1}}}}`, Kind: push.Alive},
		{Name: "no time", Edits: []string{"timeStamp", "other"}, Error: "no time"},
		{Name: "cut short", Document: `{"AlarmInfoPlate":{`, Error: "not Vzenith's JSON"},
	},
}
