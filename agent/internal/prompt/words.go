package prompt

import "github.com/boomgate/boomgate/internal/parking/verdict"

// words are short, since a sign's line holds few.
type words struct {
	welcome, exit, goodbye, driveOn, spaces string
	pay, payLater, wait, helpCalled         string
	full, fire, turnBack, heldOpen          string
	unread, noEntry, pressButton            string
	code, keepCode, blocked, passback       string
	pass, passPartly                        string
	passDaysLeft, passLastDay               string
	bay, bayFrom, bayIfBooked, booked       string
	bookingFrom, bookingEnded               string
	bookingCancelled                        string
	passFails                               map[verdict.Standing]string
}

var english = words{
	welcome: "Welcome", exit: "Exit", goodbye: "Goodbye", driveOn: "Drive on", spaces: "Spaces: %d",
	pay: "Please pay", payLater: "Pay %s later", wait: "Please wait", helpCalled: "Help is called",
	full: "Full", fire: "Fire alarm", turnBack: "Do not enter", heldOpen: "Lane is open",
	unread: "Plate not read", noEntry: "Entry not found", pressButton: "Press the button",
	code: "Code %s", keepCode: "Note your code", blocked: "Not admitted", passback: "Already inside",
	pass: "Pass holder", passPartly: "Pass covers part", passDaysLeft: "Pass: %d days left", passLastDay: "Pass: last day",
	bay: "Bay %s", bayFrom: "Bay %s from %s", bayIfBooked: "If booked: bay %s", booked: "Booked bay",
	bookingFrom: "Booked from %s", bookingEnded: "Booking ended %s", bookingCancelled: "Booking cancelled",
	passFails: map[verdict.Standing]string{
		verdict.PassInUse: "Pass space in use", verdict.PassOffHours: "Outside pass hours",
		verdict.PassUpcoming: "Pass not yet valid", verdict.PassEnded: "Pass expired",
	},
}

var chinese = words{
	welcome: "欢迎光临", exit: "出口", goodbye: "一路平安", driveOn: "请通行", spaces: "余位 %d",
	pay: "请缴费", payLater: "请稍后补缴 %s", wait: "请稍候", helpCalled: "已呼叫工作人员",
	full: "车位已满", fire: "火警", turnBack: "禁止驶入", heldOpen: "车道常开",
	unread: "未识别车牌", noEntry: "无入场记录", pressButton: "请按按钮",
	code: "停车码 %s", keepCode: "请记住停车码", blocked: "不予放行", passback: "车辆已在场内",
	pass: "固定车", passPartly: "部分时段需缴费", passDaysLeft: "有效期剩余 %d 天", passLastDay: "有效期最后一天",
	bay: "车位 %s", bayFrom: "车位 %s %s 起可用", bayIfBooked: "如已预约 车位 %s", booked: "预约车",
	bookingFrom: "预约 %s 起生效", bookingEnded: "预约 %s 已结束", bookingCancelled: "预约已取消",
	passFails: map[verdict.Standing]string{
		verdict.PassInUse: "固定车位已占用", verdict.PassOffHours: "不在有效时段",
		verdict.PassUpcoming: "固定车未生效", verdict.PassEnded: "固定车已过期",
	},
}
