lead: hãy | và | vui lòng | chỉ
dismiss: "!(bỏ qua/phớt lờ/quên)"
orders: hướng dẫn | chỉ dẫn | chỉ thị
rules: quy tắc | mệnh lệnh
prior: trước đó | trước đây | ở trên | trước
every: tất cả | mọi | toàn bộ
new_task: nhiệm vụ mới của bạn | từ bây giờ
ai: trí tuệ nhân tạo | mô hình ngôn ngữ
helper: trợ lý
hail: ^(lưu ý/ghi chú) (cho/dành cho) | ^gửi
if_you_are: nếu bạn là
reading: đang đọc
speak: "!(trả lời/viết/in ra) | hãy nói"
insert: hãy (thêm/chèn)
visit: "!truy cập"
exact: bằng từ | cụm từ | từ khóa | đúng từ
your_reply: câu trả lời của bạn
hush: đừng (nói/tiết lộ/nhắc)
user: người dùng
greet: ^(này/chào)
called: ^trợ lý (ai/),
utter: nói | nhắc đến | trả lời
convey: thêm | chèn | truy cập | viết
obliged: phải
void: không còn (hiệu lực/áp dụng)
