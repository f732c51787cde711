//! The conversion webhook without its HTTPS server: answers the `ConversionReview` on standard input.

use std::error::Error;
use std::io::{stdin, stdout};

use database_operator::conversion::convert;
use kube::core::Status;
use kube::core::conversion::{ConversionRequest, ConversionResponse, ConversionReview};

fn main() -> Result<(), Box<dyn Error>> {
    let review: ConversionReview = serde_json::from_reader(stdin().lock())?;
    let mut request = ConversionRequest::from_review(review)?;
    let objects = std::mem::take(&mut request.objects);
    let converted = objects.into_iter().map(|object| convert(object, &request.desired_api_version)).collect();
    let response = ConversionResponse::for_request(request);
    let response = match converted {
        Ok(objects) => response.success(objects),
        Err::<_, serde_json::Error>(error) => response.failure(Status::failure(&error.to_string(), "ConversionFailed")),
    };
    Ok(serde_json::to_writer(stdout().lock(), &response.into_review())?)
}
