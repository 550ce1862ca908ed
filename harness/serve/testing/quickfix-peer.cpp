// Either end of a FIX session, on QuickFIX. It reads its settings from stdin up to a blank line, and then commands.
// Each line that it prints is an event, or the fields of a message that QuickFIX has passed as valid and in order.
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <iostream>
#include <map>
#include <mutex>
#include <sstream>

#include <quickfix/Application.h>
#include <quickfix/MessageStore.h>
#include <quickfix/Session.h>
#include <quickfix/SocketAcceptor.h>
#include <quickfix/SocketInitiator.h>

using namespace FIX;

static void print(const std::string& line) {
  static std::mutex mutex;
  std::lock_guard<std::mutex> lock(mutex);
  std::cout << line << std::endl;
}

// QuickFIX 1.15 listens on every address. This keeps it to a free port on loopback.
extern "C" int bind(int socket, const sockaddr*, socklen_t) noexcept {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  int result = syscall(SYS_bind, socket, &address, size);
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  print("port " + std::to_string(ntohs(address.sin_port)));
  return result;
}

struct Order {
  std::string id, venueId, symbol, side;
  double qty, price, filled;
  bool isOpen;
};

class Peer : public NullApplication {
 public:
  SessionID id;
  bool isVenue = false;

  void command(const std::string& line) {
    std::istringstream words(line);
    std::string verb, first, second;
    double qty = 0, price = 0;
    words >> verb >> first;
    Session* session = Session::lookupSession(id);
    if (verb == "new" && words >> qty >> price) request("D", first, "", qty, price);
    else if (verb == "replace" && words >> second >> qty >> price) request("G", first, second, qty, price);
    else if (verb == "cancel" && words >> second >> qty) request("F", first, second, qty, 0);
    else if (verb == "send") sendFields(first, words);
    else if (verb == "fill" && words >> qty) fill(orders.at(first), qty, false);
    else if (verb == "fill-twice" && words >> qty) fill(orders.at(first), qty, true);
    else if (verb == "skip") session->setNextSenderMsgSeqNum(session->getExpectedSenderNum() + std::stoi(first));
    else if (verb == "logout") session->logout();
    else throw std::runtime_error("unknown command: " + line);
  }

 private:
  std::map<std::string, Order> orders;
  std::map<std::string, std::string> firstIds;
  int count = 0;

  bool isOld() const { return id.getBeginString() == BeginString_FIX42; }
  void onLogon(const SessionID&) override { print("logon"); }
  void onLogout(const SessionID&) override { print("logout"); }
  void fromAdmin(const Message& message, const SessionID&) noexcept override { print("in " + message.toString()); }

  void toAdmin(Message& message, const SessionID&) override {
    if (!isVenue && message.getHeader().getField(FIELD::MsgType) == MsgType_Logon) {
      if (isOld()) message.setField(RawDataLength(7));
      message.setField(isOld() ? FIELD::RawData : FIELD::Password, "gatesim");
    }
    print("out " + message.toString());
  }

  void fromApp(const Message& message, const SessionID&) throw(FieldNotFound, IncorrectDataFormat, IncorrectTagValue,
                                                               UnsupportedMessageType) override {
    if (isVenue) answer(message);
    print("in " + message.toString());
  }

  void request(const char* type, const std::string& own, const std::string& original, double qty, double price) {
    Message message;
    message.getHeader().setField(MsgType(type));
    message.setField(ClOrdID(own));
    if (!original.empty()) message.setField(OrigClOrdID(original));
    message.setField(Symbol("XYZ"));
    message.setField(Side(Side_BUY));
    message.setField(OrderQty(qty));
    message.setField(TransactTime());
    if (price > 0) {
      message.setField(HandlInst('1'));
      message.setField(OrdType(OrdType_LIMIT));
      message.setField(Price(price));
    }
    Session::sendToTarget(message, id);
  }

  void sendFields(const std::string& type, std::istream& words) {
    Message message;
    message.getHeader().setField(MsgType(type));
    for (std::string field; words >> field;) message.setField(std::stoi(field), field.substr(field.find('=') + 1));
    Session::sendToTarget(message, id);
  }

  // A venue with pending states, ids of its own kind, and no queries.
  void answer(const Message& message) {
    const std::string type = message.getHeader().getField(FIELD::MsgType);
    if (type != "D" && type != "F" && type != "G") throw UnsupportedMessageType();
    const std::string own = message.getField(FIELD::ClOrdID);
    OrderQty qty;
    Price price;
    message.getField(qty);
    message.getField(FIELD::TransactTime);
    if (type != "F") message.getField(price);
    if (type == "D") {
      const std::string symbol = message.getField(FIELD::Symbol), side = message.getField(FIELD::Side);
      Order order{own, "ORD-" + own, symbol, side, qty, price, 0, true};
      firstIds[own] = own;
      if (!orders.emplace(own, order).second) return;
      send(report(order, 'A', 'A'));
      send(report(order, '0', '0'));
      return;
    }
    const std::string original = message.getField(FIELD::OrigClOrdID);
    Order& order = orders.at(firstIds[own] = firstIds.at(original));
    const char pending = type == "F" ? '6' : 'E';
    order.id = own;
    send(report(order, pending, pending), original);
    if (type == "F") {
      order.isOpen = false;
      send(report(order, '4', '4'), original);
      return;
    }
    order.qty = qty;
    order.price = price;
    send(report(order, '5', isOld() ? '5' : order.filled > 0 ? '1' : '0'), original);
  }

  void fill(Order& order, double qty, bool isRepeated) {
    order.filled += qty;
    const char status = order.filled < order.qty ? '1' : '2';
    Message message = report(order, isOld() ? status : 'F', status);
    message.setField(LastQty(qty));
    message.setField(LastPx(order.price));
    send(message);
    message.getHeader().setField(PossResend(true));
    if (isRepeated) send(message);
  }

  Message report(const Order& order, char execType, char status) {
    Message message;
    message.getHeader().setField(MsgType("8"));
    message.setField(OrderID(order.venueId));
    message.setField(ClOrdID(order.id));
    message.setField(ExecID("EXEC-" + std::to_string(++count)));
    if (isOld()) message.setField(ExecTransType('0'));
    message.setField(ExecType(execType));
    message.setField(OrdStatus(status));
    message.setField(Symbol(order.symbol));
    message.setField(FIELD::Side, order.side);
    message.setField(LeavesQty(order.isOpen ? order.qty - order.filled : 0));
    message.setField(CumQty(order.filled));
    message.setField(AvgPx(order.price));
    return message;
  }

  void send(Message message, const std::string& original = "") {
    if (!original.empty()) message.setField(OrigClOrdID(original));
    Session::sendToTarget(message, id);
  }
};

// One thread: QuickFIX is polled between commands, so that a test's steps and the session never race.
template <class Engine>
void run(Peer& peer, const SessionSettings& settings) {
  MemoryStoreFactory store;
  Engine engine(peer, store, settings);
  for (std::string line;;) {
    engine.poll(0.001);
    fd_set input;
    FD_ZERO(&input);
    FD_SET(STDIN_FILENO, &input);
    timeval wait{0, 1000};
    if (select(1, &input, nullptr, nullptr, &wait) <= 0) continue;
    if (!std::getline(std::cin, line)) _exit(0);
    peer.command(line);
    print("done " + line);
  }
}

int main() {
  setvbuf(stdin, nullptr, _IONBF, 0);
  std::stringstream text;
  for (std::string line; std::getline(std::cin, line) && !line.empty();) text << line << '\n';
  SessionSettings settings(text);
  Peer peer;
  peer.id = *settings.getSessions().begin();
  peer.isVenue = settings.get(peer.id).getString("ConnectionType") == "acceptor";
  if (peer.isVenue) run<SocketAcceptor>(peer, settings);
  else run<SocketInitiator>(peer, settings);
}
