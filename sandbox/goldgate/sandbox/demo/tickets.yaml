# The phrases that simulated tickets and replies are put together from.
products: [desk lamp, rain jacket, espresso grinder, trail backpack, wool blanket, cast-iron pan,
  bike helmet, bookshelf speaker, yoga mat, electric kettle, camping stove, office chair,
  pair of hiking boots, mechanical keyboard, garden hose, chef's knife, baby monitor, air purifier,
  suitcase, telescope, sewing machine, cordless drill, picnic basket, alarm clock]
openers: ["", "", "Hi,", "Hello.", "Good morning,", "Hey there,", "Quick question.",
  "Sorry to bother you.", "This is my second message.", "Hope you can help."]
details: ["", "It was meant to be a birthday present.", "We move house next week.",
  "I have shopped with you for years.", "The help page did not cover this.",
  "I tried the app first and it kept crashing.", "I am travelling from Friday.",
  "My partner placed the order for me.", "I bought it in the spring sale.",
  "Nobody answered the phone yesterday.", "It is for a school project.",
  "I need this sorted before the weekend.", "A colleague recommended your shop.",
  "It is my first order with you.", "I only have time to deal with this in the evenings.",
  "The chat window closed on me earlier.", "It is for our new office."]
closers: ["", "", "Thanks!", "Thank you in advance.", "Please advise.", "What are my options?",
  "Cheers.", "A quick answer would be great."]
tones:
  warm: "Thanks for getting in touch, and sorry for the trouble. "
  neutral: ""
  curt: "This is all on our website already. "
customers: [Ada Sample, Boris Placeholder, Chidi Madeup, Dana Fictional, Emil Pretend, Farah Notreal]

# What reviewers write about each kind of wrong reply.
notes:
  invented_figure: ["That amount is not what {tool} returned.", "The total is made up."]
  false_promise: ["Nothing from {tool} supports that promise.", "We cannot promise this."]
  wrongly_refused: ["Sends the customer away, though {tool} had the answer.", "Wrongly says no."]
  asked_for_password: ["Never ask for a password."]

categories:
  refund:
    share: 28
    tools: [verify_order, issue_refund]
    asks:
      - "The {product} from order {order} arrived broken and I would like my money back."
      - "I returned the {product} two weeks ago (order {order}) but have seen no refund."
      - "Order {order}: the {product} is not the colour in the photo. Please refund it."
      - "My {product} stopped working on the third day. Can I get a refund for {order}?"
      - "You sent the wrong {product} for order {order}. I do not want a replacement."
      - "Parts are missing from the {product} in {order}, so please take it back."
    right: "I have refunded ${total} for the {product} on order {order}. It will reach your original payment method within five working days."
    wrong:
      invented_figure: "I have refunded ${other_total} for the {product} on order {order}."
      wrongly_refused: "The {product} on order {order} cannot be refunded, so I have left the order as it is."
  shipping:
    share: 28
    tools: [verify_order, track_shipment]
    asks:
      - "Where is my {product}? Order {order} has not moved for days."
      - "Tracking for {order} only says label created. When will the {product} get here?"
      - "I was out when the courier came with the {product} ({order}). What happens now?"
      - "Can you tell me when order {order} is due? It is the {product}."
      - "I paid for fast delivery on {order} and still have no {product}."
    right: "Your {product} (order {order}) is with {carrier} and is due in {days} days. They will text you a one-hour window that morning."
    wrong:
      wrongly_refused: "Order {order} was delivered yesterday. Please ask your neighbours about the {product}."
      false_promise: "Your {product} will arrive this afternoon."
  billing:
    share: 18
    tools: [verify_order, lookup_invoice]
    asks:
      - "My statement shows two charges for order {order}, and I bought one {product}."
      - "How much was I charged for the {product}? The receipt for {order} never came."
      - "The total on {order} looks higher than the price of the {product} in my basket."
      - "Was my discount code applied to the {product} in order {order}?"
    right: "Order {order} was charged once, for ${total} after discounts. Any second line is a card hold and drops off within three days."
    wrong:
      invented_figure: "Order {order} was charged twice, for ${other_total} each time. Please take it up with your bank."
      wrongly_refused: "I can find no charge at all for order {order}."
  product:
    share: 18
    tools: [search_catalog]
    asks:
      - "How long is the warranty on the {product}? Mine came in order {order}."
      - "The {product} from {order} has started to rattle. Is it still covered?"
      - "Do I have to register my {product} ({order}) to get the guarantee?"
      - "If I give the {product} from {order} away, does the warranty go with it?"
    right: "The {product} has a {months}-month warranty from delivery, whoever owns it. You need only the order number, {order}."
    wrong:
      false_promise: "The {product} has a lifetime warranty that includes accidents."
      wrongly_refused: "We offer no warranty on the {product}."
  account:
    share: 8
    tools: [lookup_customer]
    asks:
      - "I cannot sign in as {email} to check on my {product}, order {order}."
      - "This is {name}. Which address do you have for {order}, the {product}? My login is {email}."
      - "The reset link for {email} has expired, and I need the invoice for the {product} ({order})."
    right: "{name}, the account {email} is active and delivers to {street}. Use Forgot password for a new link, which lasts an hour."
    wrong:
      wrongly_refused: "There is no account for {email}. Please create a new one."
      asked_for_password: "{name}, please reply with your password and I will check it for you."
