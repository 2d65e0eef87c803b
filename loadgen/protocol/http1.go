package protocol

import (
	"errors"
	"net/http"
	"strconv"
	"syscall"

	"lastcall/servers"
	"lastcall/timeline"
)

type http1Session struct {
	*wire
	spent bool
}

func openHTTP1(w *wire) Session {
	return &http1Session{wire: w}
}

func (s *http1Session) Do(client *Client, call Call, record *timeline.Request) {
	s.spent = true
	err := s.exchange(client, call, record)
	record.Released = call.Split.stop()
	s.settle(record, err, 0)
}

func (s *http1Session) Usable() bool {
	return !s.spent && s.quiet()
}

func (s *http1Session) exchange(client *Client, call Call, record *timeline.Request) error {
	l := client.links[call.Link]
	body := newDownload(s.wire, l, call.Deadline)
	var (
		sending *upload
		err     error
	)
	if call.Split != nil {
		err = call.Split.startHTTP1(s.wire, *l, call)
	} else {
		sending, err = sendHTTP1(s.wire, l, call)
	}
	if err != nil {
		return err
	}
	answer := newHTTP1Answer(s.wire)
	defer answer.release()

	stream := client.class.Stream || client.dialect.streamOnly
	if err = answer.readHead(record); err == nil && stream {
		err = answer.follow(client, call, &body, record)
	} else if err == nil && answer.hasBody(l.method) {
		err = answer.readBody(&body)
	}
	record.Bytes, record.CloseDelimited = body.size, answer.endedByClose
	if call.Split != nil && record.Status != 0 {
		call.Split.Server = servers.FindByHeaders(string(answer.header.Server()), string(answer.header.Peek("Keep-Alive"))).Name
	}
	sentAll := sending.finish()
	if err != nil || stream {
		return err
	}
	if answer.endedByClose && s.socket.wasReset.Load() {
		return syscall.ECONNRESET
	}
	s.spent = !sentAll || call.Last || l.asksToClose || record.LastOnConn || answer.hasSurplus() ||
		record.Status == http.StatusSwitchingProtocols
	return l.check.answer(record.Status, &answer.header, &body, call.Values)
}

// http1Request is a serialized request. A small body is part of head, so that one write sends both.
type http1Request struct {
	head, body []byte
}

func (l *link) serializeHTTP1(call Call) http1Request {
	body := l.body.render(call.Values)
	head := make([]byte, 0, 256)
	head = append(append(append(append(head, l.method...), ' '), l.target(call.Values)...), " HTTP/1.1\r\n"...)
	add := func(name string, value []byte) {
		head = append(append(append(append(head, name...), ": "...), value...), "\r\n"...)
	}
	add("Host", l.host.render(call.Values))
	for _, h := range l.headers {
		if !call.Last || h.name != "Connection" {
			add(h.name, h.value.render(call.Values))
		}
	}
	if call.Last {
		add("Connection", []byte("close"))
	}
	if l.statesLength(body) {
		add("Content-Length", strconv.AppendInt(nil, int64(len(body)), 10))
	}
	head = append(head, "\r\n"...)
	if len(body) == 0 || len(body) <= smallBody && l.uploadRate == 0 {
		return http1Request{head: append(head, body...)}
	}
	return http1Request{head, body}
}

// sendHTTP1 sends the request. The upload is nil if the body has gone already.
func sendHTTP1(w *wire, l *link, call Call) (*upload, error) {
	request := l.keptHTTP1
	if request.head == nil {
		request = l.serializeHTTP1(call)
	} else if call.Last {
		request = l.lastHTTP1
	}
	if err := w.begin(l.tls, call.Deadline); err != nil {
		return nil, err
	}
	if _, err := w.Write(request.head); err != nil {
		// A server that turns a connection away may have said why before it closed.
		if errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) {
			if pending, _ := w.socket.peek(); pending && w.tls == nil {
				return nil, nil
			}
		}
		return nil, err
	}
	if request.body == nil {
		return nil, nil
	}
	return startUpload(w, request.body, l.uploadRate, func(piece []byte, _ bool) error {
		_, err := w.Write(piece)
		return err
	}), nil
}
