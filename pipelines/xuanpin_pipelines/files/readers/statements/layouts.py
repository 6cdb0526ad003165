"""The columns of each export, under the names that the platforms' sites give them. No other column is ever read."""

import re

from xuanpin_pipelines.files.tables.layouts import Layout

ORDER_NUMBER = (
    "Order ID|Order No.|Order Number|Order SN|No. Pesanan|Nomor Pesanan|ID Pesanan|หมายเลขคำสั่งซื้อ|Mã đơn hàng"
    "|订单编号|订单号|訂單編號"
)
_ORDERED = "Order Creation Date|Waktu Pesanan Dibuat|วันที่ทำการสั่งซื้อ|Ngày đặt hàng|订单成立时间|订单成立日期|订单创建时间"
_TITLE = "Product Name|Nama Produk|ชื่อสินค้า|Tên sản phẩm|商品名称"
_LISTING = "Product ID|ID Produk|Kode Produk|รหัสสินค้า|Mã sản phẩm|商品编号|商品ID"
_CURRENCY = "Currency|Mata uang|สกุลเงิน|Tiền tệ|Đơn vị tiền tệ|货币|币种"
_COUNTRY = "Country|shippingCountry|Negara|ประเทศ|Quốc gia|国家"
_CANCEL_REASON = "Cancel reason|Alasan Pembatalan|เหตุผลในการยกเลิกคำสั่งซื้อ|Lý do hủy|取消原因"

SHOPEE_ORDERS = Layout(
    "shopee-orders",
    "orders",
    needs=("order", "status", "ordered", "quantity", "sku|parent_sku|goods"),
    columns={
        "order": ORDER_NUMBER,
        "status": "Order Status|Status Pesanan|สถานะการสั่งซื้อ|Trạng Thái Đơn Hàng|订单状态",
        "reason": _CANCEL_REASON,
        "ordered": _ORDERED,
        "sku": "SKU Reference No.|Nomor Referensi SKU|เลขอ้างอิง SKU|SKU phân loại hàng|商品货号|商品选项货号",
        "parent_sku": "Parent SKU Reference No.|SKU Induk|เลขอ้างอิง Parent SKU|SKU sản phẩm|主商品货号",
        "goods": _TITLE,
        "quantity": "Quantity|Jumlah|จำนวน|Số lượng|数量",
        "returned": "Returned quantity|จำนวนที่ส่งคืน|Số lượng sản phẩm được hoàn trả|退货数量",
        "price": "Deal Price|Harga Setelah Diskon|ราคาขาย|Giá ưu đãi|商品活动价格"
        "|Original Price|Harga Awal|Giá gốc|商品原价",
        "country": _COUNTRY,
    },
)
LAZADA_ORDERS = Layout(
    "lazada-orders",
    "orders",
    needs=("order", "unit", "ordered", "status"),
    columns={
        "order": ORDER_NUMBER,
        "unit": "orderItemId",
        "status": "status",
        "reason": "buyerFailedDeliveryReturnInitiator",
        "ordered": "createTime|Created at",
        "sku": "sellerSku",
        "listing": "lazadaSku",
        "goods": "itemName",
        "price": "unitPrice|paidPrice",
        "country": _COUNTRY,
    },
)
TIKTOK_ORDERS = Layout(
    "tiktok-orders",
    "orders",
    needs=("order", "status", "ordered", "quantity", "listing|sku"),
    columns={
        "order": ORDER_NUMBER,
        "status": "Order Status|订单状态",
        "reason": _CANCEL_REASON,
        "ordered": "Created Time|创建时间",
        "sku": "Seller SKU|商家SKU",
        "listing": "SKU ID",
        "goods": _TITLE,
        "quantity": "Quantity|数量",
        "returned": "Sku Quantity of return",
        "price": "SKU Unit Original Price",
        "markdown": "SKU Seller Discount",
        "country": _COUNTRY,
    },
)

SHOPEE_INCOME = Layout(
    "shopee-income",
    "settlements",
    needs=("order", "settled", "sales", "total|level"),
    columns={
        "order": ORDER_NUMBER,
        "level": "View By|Lihat berdasarkan|Đơn hàng / Sản phẩm|Order / Product",
        "listing": _LISTING,
        "goods": _TITLE,
        "ordered": _ORDERED,
        "settled": "Payout Completed Date|Tanggal Dana Dilepaskan|วันที่โอนชำระเงินสำเร็จ"
        "|Ngày hoàn thành thanh toán|拨款完成日期",
        "sales": "Original Product Price|Product Price|Harga Asli Produk|Harga Produk|สินค้าราคาปกติ"
        "|Giá sản phẩm|Giá gốc|商品原价",
        "discount": "Seller Product Promotion|Your Seller product promotion|Total Diskon Produk|ส่วนลดสินค้าจากผู้ขาย"
        "|Số tiền bạn trợ giá cho sản phẩm|商品折扣",
        "total": "Total Released Amount|Total Penghasilan|จำนวนเงินทั้งหมดที่โอนแล้ว|Tổng tiền đã thanh toán|拨款金额",
        "buyer": "Username|Người Mua|ชื่อผู้ใช้|买家帐号",  # Only where it stands: the amounts end there.
    },
)
SHOPEE_ADJUSTMENTS = Layout(
    "shopee-adjustments",
    "settlements",
    needs=("settled", "total"),
    patterns={"name": re.compile("(adjustment type|tipe penyesuaian|loại điều chỉnh|调整类型).*")},
    columns={
        "order": "Linked Order No.|No. Pesanan Terhubung|Mã đơn hàng liên quan|订单编号",
        "settled": "Adjustment Complete Date|Tanggal Penyesuaian Dibuat|Ngày hoàn thành điều chỉnh"
        "|Ngày hoàn thành điều chỉnh đơn hàng|调整完成日期",
        "name": "调整场景",
        "total": "Adjustment Amount|Biaya Penyesuaian|Số tiền điều chỉnh|调整金额",
    },
)
LAZADA_INCOME = Layout(
    "lazada-income",
    "settlements",
    needs=("order", "settled", "name", "total"),
    columns={
        "order": ORDER_NUMBER,
        "unit": "Order Item No.|Order Line ID|Order Item ID",
        "ordered": _ORDERED,
        "settled": "Transaction Date|Tanggal Transaksi|วันที่ทำรายการ|Ngày giao dịch|交易日期",
        "name": "Fee Name|Nama Biaya|ชื่อรายการธุรกรรม|Tên phí|费用名称",
        "total": "Amount|Jumlah|จำนวนเงิน|Số tiền|金额",
        "sku": "Seller SKU|SKU Penjual|SKU ร้านค้า|卖家SKU",
        "listing": "Lazada SKU",
        "goods": f"Details|{_TITLE}",
    },
)
TIKTOK_INCOME = Layout(
    "tiktok-income",
    "settlements",
    needs=("order", "settled", "total"),
    columns={
        "order": "Order/adjustment ID|ID Pesanan/Penyesuaian|订单ID/调整单ID|Order ID",
        "related": "Related order ID|ID pesanan terkait|相关订单 ID",
        "name": "Type|Transaction type|Jenis transaksi|交易类型",
        "ordered": "Order created time|Waktu pemesanan|订单创建时间",
        "settled": "Order settled time|Waktu pembayaran pesanan|订单结算时间",
        "currency": _CURRENCY,
        "total": "Total settlement amount|Jumlah penyelesaian pembayaran|结算总金额",
        "revenue": "Total revenue|Total Pendapatan|总收入",
        "sales": "Subtotal before discounts|Subtotal sebelum diskon|享受折扣前小计",
        "discount": "Seller discounts|Diskon penjual|商家折扣",
        "refund": "Refund subtotal after seller discounts|Subtotal pengembalian dana setelah diskon penjual"
        "|享受商家折扣后的退款小计",
        "fees": "Total fees|Total Biaya|总费用",
        "freight": "Seller shipping fee|Shipping cost|Shipping fee|Ongkir|商家运费",
        "adjustment": "Adjustment amount|Ajustment amount|Jumlah penyesuaian|调整金额",
        "items": "Shopping center items|Details of items sold|Detail produk terjual|已售商品详情",
    },
)

SHOPEE_ADS = Layout(
    "shopee-ads",
    "ads",
    needs=("cost", "clicks", "sequence|goods"),
    columns={
        "sequence": "Sequence|Urutan|ลำดับ|Thứ tự|排序",
        "goods": "Ad Name|Nama Iklan|ชื่อโฆษณา|Tên Dịch vụ Hiển thị|广告名称",
        "listing": _LISTING,
        "clicks": "Clicks|Jumlah Klik|จำนวนคลิก|Số lượt click|点击数",
        "cost": "Expense|Biaya|ค่าโฆษณา|Chi phí|花费",
    },
)
TIKTOK_ADS = Layout(
    "tiktok-ads",
    "ads",
    needs=("cost", "orders", "day|listing"),
    columns={
        "day": "By Day|Per Hari",
        "listing": _LISTING,
        "orders": "SKU orders|Pesanan SKU|SKU 订单数",
        "cost": "Cost|Biaya|成本",
        "currency": _CURRENCY,
    },
)

LAYOUTS = (
    SHOPEE_ORDERS,
    LAZADA_ORDERS,
    TIKTOK_ORDERS,
    SHOPEE_INCOME,
    SHOPEE_ADJUSTMENTS,
    LAZADA_INCOME,
    TIKTOK_INCOME,
    SHOPEE_ADS,
    TIKTOK_ADS,
)
