package hardware

import (
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
)

// OwnPassword is a simulated camera's administrator password, which Vzenith's heartbeats carry.
const OwnPassword = "camera-admin-password"

type loginStyle int

const (
	inPath loginStyle = iota
	byBasic
	byDigest
)

// maker is one protocol as its cameras speak it.
type maker struct {
	login     loginStyle
	record    func(Sighting) post
	heartbeat func() post
}

type post struct {
	path, contentType string
	body              []byte
}

// NetworkDrivers names the protocols that [NewNetworkCamera] speaks, as a gate file does.
func NetworkDrivers() []string { return slices.Sorted(maps.Keys(makers)) }

const isoMilliseconds = "2006-01-02T15:04:05.000Z07:00"

var makers = map[string]maker{
	"vzenith": {inPath, vzenithRecord, func() post {
		return form("/receivedeviceinfo.php", field{"device_name", "", "lane"}, field{"user_name", "", "admin"}, field{"pass_wd", "", OwnPassword})
	}},
	"hikvision": {byDigest, hikvisionRecord, func() post {
		return post{"/", "application/xml", []byte(hikvisionAlert("heartBeat", time.Now(), ""))}
	}},
	"axis": {byBasic, axisRecord, func() post { return jsonPost("/", `{"platform":"simulated"}`) }},
	"dahua": {byDigest, dahuaRecord, func() post {
		return jsonPost("/NotificationInfo/KeepAlive", `{"Active":"keepAlive","DeviceID":"lane"}`)
	}},
	"platerecognizer": {inPath, streamRecord, func() post { return form("/", field{"json", "", `{"hook":{"event":"heartbeat"}}`}) }},
	"json":            {byBasic, ownRecord, func() post { return jsonPost("/", `{"time":%q}`, time.Now().Format(isoMilliseconds)) }},
}

func vzenithRecord(s Sighting) post {
	offline := 0
	if s.Stored {
		offline = 1
	}
	return jsonPost("/plateresult.php", `{"AlarmInfoPlate":{"channel":0,"serialno":"0a1b2c3d-4e5f6a7b","result":{"PlateResult":{
"license":%q,"confidence":95,"type":1,"direction":4,"triggerType":8,"plateid":%d,"isoffline":%d,"imageFile":%q,
"timeStamp":{"Timeval":{"sec":%d,"usec":%d}}}}}}`, s.Plate, s.id, offline, s.base64(), s.at.Unix(), s.at.Nanosecond()/1e3)
}

func hikvisionAlert(event string, at time.Time, rest string) string {
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<EventNotificationAlert version="2.0" xmlns="http://www.isapi.org/ver20/XMLSchema">
<dateTime>%s</dateTime><eventType>%s</eventType><eventState>active</eventState>%s</EventNotificationAlert>`, at.Format(isoMilliseconds), event, rest)
}

func hikvisionRecord(s Sighting) post {
	plate := s.Plate
	if plate != "" && unicode.Is(unicode.Han, []rune(plate)[0]) {
		plate = "蓝" + plate
	}
	alert := hikvisionAlert("ANPR", s.at, fmt.Sprintf(`<ANPR><licensePlate>%s</licensePlate><direction>forward</direction><confidenceLevel>95</confidenceLevel></ANPR>
<UUID>00000000-0000-4000-8000-%012d</UUID><isDataRetransmission>%t</isDataRetransmission>`, html.EscapeString(plate), s.id, s.Stored))
	closeUp := s.Picture[:len(s.Picture)/2]
	return form("/", field{"anpr.xml", "anpr.xml", alert},
		field{"licensePlatePicture.jpg", "licensePlatePicture.jpg", string(closeUp)}, field{"detectionPicture.jpg", "detectionPicture.jpg", string(s.Picture)})
}

func axisRecord(s Sighting) post {
	event := fmt.Sprintf(`{"capture_timestamp":"%d","plateUTF8":%q,"plateConfidence":"0.950000","carState":"new","carID":"%d","carMoveDirection":"unknown"}`,
		s.at.UnixMilli(), s.Plate, s.id)
	return form("/", field{"image", "frame.jpg", string(s.Picture)}, field{"event", "event.json", event})
}

func dahuaRecord(s Sighting) post {
	return jsonPost("/NotificationInfo/TollgateInfo", `{"Picture":{"NormalPic":{"Content":%q},"Plate":{"IsExist":true,"PlateNumber":%q,"Confidence":95},
"SnapInfo":{"AccurateTime":%q,"DeviceID":"lane","Direction":"Obverse"}}}`, s.base64(), s.Plate, s.at.Format("2006-01-02 15:04:05.000"))
}

func streamRecord(s Sighting) post {
	hook := fmt.Sprintf(`{"hook":{"event":"recognition"},"data":{"camera_id":"lane","timestamp":%q,"results":[{"plate":%q,"score":0.95}]}}`,
		s.at.UTC().Format("2006-01-02 15:04:05.000000-07:00"), strings.ToLower(s.Plate))
	return form("/", field{"json", "", hook}, field{"upload", "frame.jpg", string(s.Picture)})
}

func ownRecord(s Sighting) post {
	return jsonPost("/", `{"plate":%q,"time":%q,"confidence":0.95,"track":"%d","replay":%t,"picture":%q}`,
		s.Plate, s.at.Format(isoMilliseconds), s.id, s.Stored, s.base64())
}

func (s Sighting) base64() string { return base64.StdEncoding.EncodeToString(s.Picture) }

func jsonPost(path, format string, values ...any) post {
	return post{path, "application/json", fmt.Appendf(nil, format, values...)}
}

type field struct{ name, fileName, content string }

// form leaves out empty fields.
func form(path string, fields ...field) post {
	const boundary = "simulated-camera-boundary"
	var body []byte
	for _, f := range fields {
		if f.content == "" {
			continue
		}
		body = fmt.Appendf(body, "--%s\r\nContent-Disposition: form-data; name=%q", boundary, f.name)
		if f.fileName != "" {
			body = fmt.Appendf(body, "; filename=%q", f.fileName)
		}
		body = fmt.Appendf(body, "\r\n\r\n%s\r\n", f.content)
	}
	return post{path, "multipart/form-data; boundary=" + boundary, fmt.Appendf(body, "--%s--\r\n", boundary)}
}
